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

  <artifactId>balboa-vector-kernels</artifactId>
  <name>Balboa vector kernels</name>
  <description>Vector API loops, their scalar twins, and the worker pool.</description>

  <build>
    <plugins>
      <!-- Tests tagged "kernels" run again on each other path that a kernel can take. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${test.flags} ${vector.flag} -Dbalboa.warmup=off</argLine>
        </configuration>
        <executions>
          <execution>
            <id>scalar</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>kernels</groups>
              <reportNameSuffix>scalar</reportNameSuffix>
              <argLine>${test.flags}</argLine>
            </configuration>
          </execution>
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
          <execution>
            <id>no-fma</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>UlpSweepTest</include>
                <include>DoubleBoundsTest</include>
              </includes>
              <reportNameSuffix>no-fma</reportNameSuffix>
              <argLine>${test.flags} ${vector.flag} -Dbalboa.warmup=off -XX:-UseFMA</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
