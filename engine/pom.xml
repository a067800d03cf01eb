<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.varve</groupId>
    <artifactId>varve-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>varve-engine</artifactId>
  <description>The Varve store</description>

  <properties>
    <maven.javadoc.skip>false</maven.javadoc.skip>
    <test.forks>2</test.forks>
    <test.jvm>--enable-native-access=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED -XX:+UseSerialGC -Xmn128m</test.jvm>
    <test.tinyStoresJit>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m</test.tinyStoresJit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-io-native</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>at.yawk.lz4</groupId>
      <artifactId>lz4-java</artifactId>
      <version>1.14.1</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.6.0-1</version>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava-testlib</artifactId>
      <version>33.8.0-jre</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>0.16</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkCount>${test.forks}</forkCount>
          <!-- The longest classes come first, so that both JVMs end together. -->
          <runOrder>reversealphabetical</runOrder>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>tiny-stores</excludedGroups>
              <argLine>${test.jvm}</argLine>
            </configuration>
          </execution>
          <execution>
            <id>tiny-stores</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>tiny-stores</groups>
              <argLine>${test.jvm} ${test.tinyStoresJit}</argLine>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Its tests take turns at the time given, and run long enough for the optimising compiler. -->
    <profile>
      <id>long-form</id>
      <activation>
        <property>
          <name>varve.test.seconds</name>
        </property>
      </activation>
      <properties>
        <test.forks>1</test.forks>
        <test.tinyStoresJit>-XX:TieredStopAtLevel=4</test.tinyStoresJit>
      </properties>
    </profile>
  </profiles>
</project>
