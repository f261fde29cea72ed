<?xml version="1.0" encoding="UTF-8"?>
<!-- Merge into yarn-site.xml on every NodeManager, and restart them.
     They must run on Java 11 or later. -->
<configuration>
  <property>
    <name>yarn.nodemanager.aux-services</name>
    <value>mapreduce_shuffle</value>
  </property>

  <!-- MapReduce (docs/mapreduce.md). Needs multirail-hadoop-VERSION.jar in
       share/hadoop/common/lib. It serves HTTP too, so other jobs are unaffected. -->
  <property>
    <name>yarn.nodemanager.aux-services.mapreduce_shuffle.class</name>
    <value>io.multirail.hadoop.MultirailShuffleHandler</value>
  </property>

  <!-- Optional: running jobs outlive a restart of the NodeManager. Recovery needs a fixed port. -->
  <property>
    <name>yarn.nodemanager.recovery.enabled</name>
    <value>true</value>
  </property>
  <property>
    <name>yarn.nodemanager.address</name>
    <value>${yarn.nodemanager.hostname}:45454</value>
  </property>
</configuration>
