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

  <artifactId>balboa-onednn-linux-x86_64</artifactId>
  <name>Balboa oneDNN for linux-x86_64</name>
  <description>The oneDNN library for Linux on x86-64, as a resource jar.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
    <license>
      <name>GPL-3.0-or-later WITH GCC-exception-3.1</name>
      <comments>For libgomp.so.1 alone.</comments>
    </license>
  </licenses>

  <properties>
    <onednn.platform>linux-x86_64</onednn.platform>
    <onednn.module>dev.balboa.onednn.linux.x86_64</onednn.module>
    <onednn.files>libdnnl.so.3,libgomp.so.1</onednn.files>
    <openmp.runtime>libgomp</openmp.runtime>
    <openmp.notice>${libgomp.notice}</openmp.notice>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
