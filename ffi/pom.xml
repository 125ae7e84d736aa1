<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.balboa</groupId>
    <artifactId>balboa-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>balboa-ffi</artifactId>
  <name>Balboa FFI</name>
  <description>Bindings to oneDNN and OpenBLAS, their loaders, and the native allocator.</description>

  <dependencies>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-onednn-linux-x86_64</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-openblas-linux-x86_64</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
