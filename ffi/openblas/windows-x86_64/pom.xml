<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.balboa</groupId>
    <artifactId>balboa-openblas-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>balboa-openblas-windows-x86_64</artifactId>
  <name>Balboa OpenBLAS for windows-x86_64</name>
  <description>The OpenBLAS library for Windows on x86-64, as a resource jar.</description>

  <properties>
    <openblas.version>0.3.31-1.5.13</openblas.version>
    <openblas.platform>windows-x86_64</openblas.platform>
    <openblas.module>dev.balboa.openblas.windows.x86_64</openblas.module>
    <openblas.files>libopenblas.dll</openblas.files>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
