<?xml version="1.0" encoding="UTF-8"?>
<!-- What lab/fetch/kubernetes-home resolves. It is no module of the build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.multirail</groupId>
  <artifactId>kubernetes-home</artifactId>
  <version>0</version>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-kubernetes_2.13</artifactId>
      <version>4.1.4</version>
    </dependency>
  </dependencies>
</project>
