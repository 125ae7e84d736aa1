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

  <artifactId>balboa-core</artifactId>
  <name>Balboa core</name>
  <description>Tensors, transforms, graphs and file formats: the one dependency that a user adds.</description>

  <properties>
    <c1.flags>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseParallelGC</c1.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-vector-kernels</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-ffi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-onednn-linux-x86_64</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-openblas-linux-x86_64</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.balboa</groupId>
      <artifactId>balboa-relocated</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
      <version>1.8</version>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.4.0</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ejml</groupId>
      <artifactId>ejml-ddense</artifactId>
      <version>0.46.1</version>
    </dependency>
    <dependency>
      <groupId>org.ejml</groupId>
      <artifactId>ejml-dsparse</artifactId>
      <version>0.46.1</version>
    </dependency>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-native</artifactId>
      <classifier>linux-x86_64</classifier>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>broad</excludedGroups>
            </configuration>
          </execution>
          <!-- These run much code on tiny inputs, where C2 costs more than it gains. -->
          <execution>
            <id>broad</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>broad</groups>
              <argLine>${test.flags} ${c1.flags}</argLine>
            </configuration>
          </execution>
          <!-- Tests tagged "kernels" run again on each other path that a kernel can take. -->
          <execution>
            <id>scalar</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>kernels</groups>
              <reportNameSuffix>scalar</reportNameSuffix>
              <argLine>${test.flags} -Dbalboa.onednn=off -Dbalboa.openblas=off</argLine>
            </configuration>
          </execution>
          <execution>
            <id>vector</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>kernels</groups>
              <reportNameSuffix>vector</reportNameSuffix>
              <argLine>${test.flags} ${vector.flag} -Dbalboa.warmup=off</argLine>
            </configuration>
          </execution>
          <execution>
            <id>no-libraries</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>kernels &amp; !broad</groups>
              <reportNameSuffix>no-libraries</reportNameSuffix>
              <argLine>${test.flags} ${vector.flag} -Dbalboa.warmup=off -Dbalboa.onednn=off -Dbalboa.openblas=off</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- One JVM runs the tests that are not tagged "full". TensorFlow's library is off its path. -->
    <profile>
      <id>quick-tests</id>
      <properties>
        <maven.test.skip>false</maven.test.skip>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>default-test</id>
                <configuration>
                  <excludedGroups>full</excludedGroups>
                  <argLine>${test.flags} ${c1.flags}</argLine>
                  <classpathDependencyExcludes>org.tensorflow:tensorflow-core-native:jar:linux-x86_64</classpathDependencyExcludes>
                </configuration>
              </execution>
              <execution>
                <id>broad</id>
                <phase>none</phase>
              </execution>
              <execution>
                <id>scalar</id>
                <phase>none</phase>
              </execution>
              <execution>
                <id>vector</id>
                <phase>none</phase>
              </execution>
              <execution>
                <id>no-libraries</id>
                <phase>none</phase>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>thorough</id>
      <activation>
        <property>
          <name>thorough</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>128-bit</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <groups>kernels</groups>
                  <reportNameSuffix>128-bit</reportNameSuffix>
                  <argLine>${test.flags} ${vector.flag} -Dbalboa.warmup=off -XX:MaxVectorSize=16</argLine>
                </configuration>
              </execution>
              <execution>
                <id>256-bit</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <groups>kernels</groups>
                  <reportNameSuffix>256-bit</reportNameSuffix>
                  <argLine>${test.flags} ${vector.flag} -Dbalboa.warmup=off -XX:MaxVectorSize=32</argLine>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
