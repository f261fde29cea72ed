<?xml version="1.0" encoding="UTF-8"?>
<!-- What lab/fetch/spark-yarn-home resolves. It is no module of the build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.multirail</groupId>
  <artifactId>spark-yarn-home</artifactId>
  <version>3.5.5</version>

  <profiles>
    <profile>
      <id>applications</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-yarn_2.12</artifactId>
          <version>${project.version}</version>
        </dependency>
        <!-- As in Spark's distribution: the UI needs its filter behind YARN's proxy. -->
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-yarn-server-web-proxy</artifactId>
          <version>3.3.4</version>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <!-- Left to itself, Maven gives Spark 3.5 an SLF4J too old for its Log4j binding. -->
        <dependency>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-api</artifactId>
          <version>2.0.17</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>nodemanager</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-network-yarn_2.12</artifactId>
          <version>${project.version}</version>
        </dependency>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-network-shuffle_2.12</artifactId>
          <version>${project.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <outputDirectory>jars</outputDirectory>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
      </plugin>
      <!-- Only Spark's distribution has the packed jar. Like it, this one has no Scala and no
           Spark core, and its Netty and Jackson are relocated; Spark's Guava already is. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <outputFile>${project.basedir}/yarn/spark-yarn-shuffle.jar</outputFile>
          <artifactSet>
            <excludes>
              <exclude>org.scala-lang:*</exclude>
              <exclude>org.slf4j:*</exclude>
              <exclude>org.apache.logging.log4j:*</exclude>
            </excludes>
          </artifactSet>
          <relocations>
            <relocation>
              <pattern>io.netty</pattern>
              <shadedPattern>org.sparkproject.io.netty</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.fasterxml.jackson</pattern>
              <shadedPattern>org.sparkproject.com.fasterxml.jackson</shadedPattern>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
