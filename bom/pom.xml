<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of JUnit and RocksDB would reach every user. -->
  <groupId>dev.varve</groupId>
  <artifactId>varve-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of Varve's libraries</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.varve</groupId>
        <artifactId>varve-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.varve</groupId>
        <artifactId>varve-io-native</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.varve</groupId>
        <artifactId>varve-kafka-streams</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.varve</groupId>
        <artifactId>varve-flink</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.varve</groupId>
        <artifactId>varve-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- So that spotless:apply works from the top folder. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
