<?xml version="1.0" encoding="UTF-8"?>
<!-- The store's commands, without the lab and RocksDB. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>small</id>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>src/dist/bin/varve</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <includes>
        <include>dev.varve:varve-cli</include>
        <include>dev.varve:varve-engine</include>
        <include>dev.varve:varve-io-native</include>
        <include>at.yawk.lz4:lz4-java</include>
        <include>com.github.luben:zstd-jni</include>
        <include>info.picocli:picocli</include>
        <include>com.google.code.gson:gson</include>
        <include>org.apache.commons:commons-csv</include>
        <include>commons-io:commons-io</include>
        <include>commons-codec:commons-codec</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
