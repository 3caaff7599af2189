<!-- Logs each request twice: to one file from its own thread, to another through a queue. -->
<configuration>
  <shutdownHook/>
  <property name="line" value="%X{request} %msg%n"/>
  <appender name="direct" class="ch.qos.logback.core.FileAppender">
    <file>${log.file}</file>
    <encoder>
      <pattern>${line}</pattern>
    </encoder>
  </appender>
  <appender name="behind" class="ch.qos.logback.core.FileAppender">
    <file>${log.file}.async</file>
    <encoder>
      <pattern>${line}</pattern>
    </encoder>
  </appender>
  <appender name="async" class="ch.qos.logback.classic.AsyncAppender">
    <!-- So small that the requests wait for room. -->
    <queueSize>4</queueSize>
    <discardingThreshold>0</discardingThreshold>
    <appender-ref ref="behind"/>
  </appender>
  <logger name="requests" level="info">
    <appender-ref ref="direct"/>
    <appender-ref ref="async"/>
  </logger>
</configuration>
