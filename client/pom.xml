<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.postern</groupId>
    <artifactId>postern</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>postern-client</artifactId>
  <description>A Java client of a gateway's REST API.</description>

  <dependencies>
    <dependency>
      <groupId>dev.postern</groupId>
      <artifactId>postern-document</artifactId>
    </dependency>
  </dependencies>
</project>
