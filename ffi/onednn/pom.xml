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

  <artifactId>balboa-onednn-parent</artifactId>
  <packaging>pom</packaging>
  <name>Balboa oneDNN</name>
  <description>The oneDNN library and its OpenMP runtime, as a resource jar for each platform.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
      <comments>Bundled components have further terms, which each jar gives in META-INF/NOTICE.</comments>
    </license>
  </licenses>

  <modules>
    <module>linux-x86_64</module>
  </modules>

  <properties>
    <onednn.version>3.13-1.5.14</onednn.version>
    <onednn.folder>dev/balboa/onednn/${onednn.platform}</onednn.folder>
    <libgomp.notice>The GNU OpenMP runtime is Copyright Free Software Foundation, Inc., under GPL-3.0-or-later with the GCC Runtime Library Exception 3.1. Source: https://gcc.gnu.org</libgomp.notice>
    <libomp.notice>The LLVM OpenMP runtime is under Apache-2.0 with LLVM Exceptions. Source: https://github.com/llvm/llvm-project</libomp.notice>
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
        <targetPath>${onednn.folder}</targetPath>
        <filtering>true</filtering>
      </resource>
      <resource>
        <directory>../src/main/licenses</directory>
        <targetPath>META-INF/licenses</targetPath>
        <includes>
          <include>onednn/*</include>
          <include>${openmp.runtime}/*</include>
        </includes>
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
                    <artifactId>dnnl</artifactId>
                    <version>${onednn.version}</version>
                    <classifier>${onednn.platform}</classifier>
                    <includes>**/*.so.*,**/*.dylib,**/*.dll</includes>
                    <excludes>**/*jnidnnl*</excludes>
                    <outputDirectory>${project.build.outputDirectory}/${onednn.folder}</outputDirectory>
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
                <Automatic-Module-Name>${onednn.module}</Automatic-Module-Name>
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
