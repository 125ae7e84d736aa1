<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.balboa</groupId>
    <artifactId>balboa-onednn-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>balboa-onednn-macosx-x86_64</artifactId>
  <name>Balboa oneDNN for macosx-x86_64</name>
  <description>The oneDNN library for macOS on x86-64, as a resource jar.</description>

  <properties>
    <onednn.platform>macosx-x86_64</onednn.platform>
    <onednn.module>dev.balboa.onednn.macosx.x86_64</onednn.module>
    <onednn.files>libdnnl.3.dylib,libiomp5.dylib</onednn.files>
    <openmp.runtime>libomp</openmp.runtime>
    <openmp.notice>${libomp.notice}</openmp.notice>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
