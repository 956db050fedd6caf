<?xml version="1.0" encoding="UTF-8"?>
<!-- Each profile fills bin/testbed/<profile>/ with lib/ and, for Flink, job.jar. build.go runs it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.streamadvisor</groupId>
  <artifactId>testbed</artifactId>
  <version>0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
    <maven.test.skip>true</maven.test.skip>
    <testbed.output>${project.basedir}/../../bin/testbed/manual</testbed.output>
    <testbed.exclude>nothing</testbed.exclude>
  </properties>

  <dependencies>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>1.7.36</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>

  <build>
    <directory>${testbed.output}</directory>
    <finalName>job</finalName>
    <plugins>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.1</version></plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <proc>none</proc>
          <excludes><exclude>${testbed.exclude}</exclude></excludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <outputDirectory>${testbed.output}/lib</outputDirectory>
              <includeScope>runtime</includeScope>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>kafka</id>
      <properties><maven.main.skip>true</maven.main.skip></properties>
      <dependencies>
        <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>4.1.1</version></dependency>
      </dependencies>
    </profile>

    <!-- Combine one version profile with "flink" and, for the first two, "sql". -->
    <profile>
      <id>flink-2.2</id>
      <properties><flink.version>2.2.1</flink.version><connector.version>5.0.0-2.2</connector.version></properties>
    </profile>
    <profile>
      <id>flink-1.20</id>
      <properties><flink.version>1.20.3</flink.version><connector.version>3.4.0-1.20</connector.version></properties>
    </profile>
    <profile>
      <id>flink-1.18</id>
      <properties>
        <flink.version>1.18.1</flink.version><connector.version>3.2.0-1.18</connector.version>
        <testbed.exclude>testbed/sql/**</testbed.exclude>
      </properties>
    </profile>
    <profile>
      <id>flink-1.15</id>
      <properties>
        <flink.version>1.15.4</flink.version><connector.version>1.15.4</connector.version>
        <testbed.exclude>testbed/sql/**</testbed.exclude>
      </properties>
    </profile>

    <profile>
      <id>flink</id>
      <dependencies>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-clients</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-streaming-java</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-runtime-web</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-connector-base</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-connector-kafka</artifactId><version>${connector.version}</version></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>sql</id>
      <dependencies>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-table-api-java-bridge</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-table-planner-loader</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-table-runtime</artifactId><version>${flink.version}</version></dependency>
        <dependency><groupId>org.apache.flink</groupId><artifactId>flink-json</artifactId><version>${flink.version}</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
