<?xml version="1.0" encoding="UTF-8"?>
<!-- Properties for each NodeManager's yarn-site.xml: Spark's shuffle service, with rails.
     The NodeManager must run on Java 11 or later. -->
<configuration>
  <!-- Keep the other services that you list here, such as mapreduce_shuffle. -->
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>spark_shuffle</value>
  </property>
  <property>
    <name>yarn.nodemanager.aux-services.spark_shuffle.class</name>
    <value>io.multirail.spark.service.MultirailYarnShuffleService</value>
  </property>
  <!-- The first jar is in the yarn/ folder of Spark's distribution. -->
  <property>
    <name>yarn.nodemanager.aux-services.spark_shuffle.classpath</name>
    <value>/opt/spark/yarn/*:/opt/multirail/multirail-spark.jar</value>
  </property>
  <!-- The classes that come from the NodeManager. Without this, Hadoop 3.3.0 and 3.3.1 seek the
       service's own class there, and do not start (YARN-11053). -->
  <property>
    <name>yarn.nodemanager.aux-services.spark_shuffle.system-classes</name>
    <value>java.,org.apache.commons.logging.,org.apache.log4j.,org.apache.hadoop.</value>
  </property>
  <!-- Each application then proves a secret of its own, and must set spark.authenticate too. -->
  <property>
    <name>spark.authenticate</name>
    <value>true</value>
  </property>
  <!-- The service's rails are chosen here, by the spark.shuffle.multirail.* settings. -->
</configuration>
