<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.multirail</groupId>
    <artifactId>multirail-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>multirail-rdma</artifactId>
  <description>InfiniBand, RoCE and iWARP rails on rdma_cm and verbs.</description>

  <properties>
    <rdma.cc>cc</rdma.cc>
    <!-- A cross compiler, such as aarch64-linux-gnu-gcc, adds that architecture to the jar. -->
    <rdma.cc.aarch64/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.multirail</groupId>
      <artifactId>multirail-striping</artifactId>
    </dependency>
    <dependency>
      <groupId>io.multirail</groupId>
      <artifactId>multirail-striping</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>com.ibm.disni</groupId>
      <artifactId>disni</artifactId>
      <version>2.1</version>
      <exclusions>
        <!-- Its verbs layer needs only SLF4J's API; the rest is for its examples. -->
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>native</id>
      <activation>
        <os>
          <family>unix</family>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>compile-binding</id>
                <phase>process-resources</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>sh</executable>
                  <arguments>
                    <argument>${project.basedir}/src/main/c/build.sh</argument>
                    <argument>${project.build.outputDirectory}/io/multirail/rdma/builtin</argument>
                  </arguments>
                  <environmentVariables>
                    <JAVA_HOME>${java.home}</JAVA_HOME>
                    <HOST_ARCH>${os.arch}</HOST_ARCH>
                    <HOST_CC>${rdma.cc}</HOST_CC>
                    <AARCH64_CC>${rdma.cc.aarch64}</AARCH64_CC>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
