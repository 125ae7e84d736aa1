<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.balboa</groupId>
    <artifactId>balboa-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>balboa-openblas-parent</artifactId>
  <packaging>pom</packaging>
  <name>Balboa OpenBLAS</name>
  <description>The OpenBLAS library, with LAPACK and its Fortran runtime, as a resource jar for each platform.</description>

  <licenses>
    <license>
      <name>BSD-3-Clause</name>
      <url>https://github.com/OpenMathLib/OpenBLAS/blob/develop/LICENSE</url>
      <comments>Bundled components have further terms, which each jar gives in META-INF/NOTICE.</comments>
    </license>
  </licenses>

  <modules>
    <module>linux-x86_64</module>
  </modules>

  <properties>
    <openblas.version>0.3.34-1.5.14</openblas.version>
    <openblas.folder>dev/balboa/openblas/${openblas.platform}</openblas.folder>
  </properties>

  <build>
    <!-- These paths start in a platform's folder. -->
    <resources>
      <resource>
        <directory>../src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
      <resource>
        <directory>../src/main/bundle</directory>
        <targetPath>${openblas.folder}</targetPath>
        <filtering>true</filtering>
      </resource>
      <resource>
        <directory>../src/main/licenses</directory>
        <targetPath>META-INF/licenses</targetPath>
      </resource>
      <resource>
        <directory>../../onednn/src/main/licenses/libgomp</directory>
        <targetPath>META-INF/licenses/gcc</targetPath>
      </resource>
    </resources>
    <pluginManagement>
      <plugins>
        <!-- Upstream's jar does not resolve on the module path without JavaCPP, so its libraries
             are copied into ours. -->
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <phase>generate-resources</phase>
              <goals>
                <goal>unpack</goal>
              </goals>
              <configuration>
                <artifactItems>
                  <artifactItem>
                    <groupId>org.bytedeco</groupId>
                    <artifactId>openblas</artifactId>
                    <version>${openblas.version}</version>
                    <classifier>${openblas.platform}</classifier>
                    <includes>**/*.so.*,**/*.dylib,**/*.dll</includes>
                    <excludes>**/*jniopenblas*,**/libgfortran.dylib</excludes>
                    <outputDirectory>${project.build.outputDirectory}/${openblas.folder}</outputDirectory>
                    <fileMappers>
                      <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.FlattenFileMapper"/>
                    </fileMappers>
                  </artifactItem>
                </artifactItems>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <archive>
              <manifestEntries>
                <Automatic-Module-Name>${openblas.module}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <id>all-platforms</id>
      <modules>
        <module>linux-arm64</module>
        <module>macosx-arm64</module>
        <module>macosx-x86_64</module>
        <module>windows-x86_64</module>
      </modules>
    </profile>
  </profiles>
</project>
