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

  <artifactId>balboa-openblas-macosx-arm64</artifactId>
  <name>Balboa OpenBLAS for macosx-arm64</name>
  <description>The OpenBLAS library for macOS on Arm, as a resource jar.</description>

  <properties>
    <openblas.version>0.3.31-1.5.13</openblas.version>
    <openblas.platform>macosx-arm64</openblas.platform>
    <openblas.module>dev.balboa.openblas.macosx.arm64</openblas.module>
    <openblas.files>libopenblas.0.dylib,libgcc_s.1.1.dylib,libquadmath.0.dylib,libgfortran.5.dylib</openblas.files>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
