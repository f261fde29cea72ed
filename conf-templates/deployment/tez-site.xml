<?xml version="1.0" encoding="UTF-8"?>
<!-- Merge into tez-site.xml wherever Tez or Hive jobs are submitted. It needs Tez 0.10.5 or later.
     See docs/mapreduce.md, and yarn-site.xml for the serving side. -->
<configuration>
  <!-- If the property already has hooks, add this one after a comma. -->
  <property>
    <name>tez.task.attempt.hooks</name>
    <value>io.multirail.hadoop.tez.MultirailTezHook</value>
  </property>

  <!-- Any setting of docs/settings.md goes under this prefix. Set this one to false for a trial, so
       that a job fails and says why, where it would otherwise use HTTP. -->
  <property>
    <name>mapreduce.shuffle.multirail.fallback</name>
    <value>true</value>
  </property>
</configuration>
