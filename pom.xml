<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.gpuward</groupId>
  <artifactId>gpuward</artifactId>
  <version>0.1.0</version>
  <name>gpuward</name>
  <description>Looks after GPU machines, AMD first.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- Built with JDK 25; release 24 keeps the jar running on the newest JDK that Wine can run. -->
    <maven.compiler.release>24</maven.compiler.release>
    <!-- Tests tagged "programs" need outside programs. The profile of that name runs them. -->
    <excludedGroups>programs,packages</excludedGroups>
    <!-- As Debian names it. -->
    <dist.arch>${os.arch}</dist.arch>
    <dist.folder>${project.build.directory}/dist</dist.folder>
    <!-- A switch on types is linked anew at every start, which an if-chain is not. -->
    <errorprone>-Xplugin:ErrorProne -Xep:IfChainToSwitch:OFF</errorprone>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>3.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
    </dependency>
    <dependency>
      <!-- The pure Java zstd libraries need sun.misc.Unsafe, which the image leaves out. -->
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-6</version>
    </dependency>
    <dependency>
      <!-- Unlike Jackson's TOML parser, it tells the line of each key. -->
      <groupId>org.tomlj</groupId>
      <artifactId>tomlj</artifactId>
      <version>2.2.0</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>1.10.0</version>
    </dependency>
    <dependency>
      <!-- YAML 1.2, where "on" is a word, with the line of each node. -->
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>2.10</version>
    </dependency>
    <dependency>
      <groupId>com.samskivert</groupId>
      <artifactId>jmustache</artifactId>
      <version>1.16</version>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
    </dependency>
    <dependency>
      <!-- It calls the C library through Java's own interface, so it needs no native library. -->
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal-ffm</artifactId>
      <version>4.6.0</version>
    </dependency>
    <dependency>
      <!-- The HTTP server and client of fronts and of serve. -->
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>4.2.21.Final</version>
    </dependency>
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>uplot</artifactId>
      <version>1.6.30</version>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource><directory>src/main/resources</directory></resource>
      <resource>
        <directory>.</directory>
        <targetPath>META-INF/gpuward</targetPath>
        <includes><include>LICENSE</include><include>THIRD-PARTY.md</include></includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-toolchains-plugin</artifactId>
        <version>3.3.0</version>
        <executions>
          <execution>
            <id>jdk</id>
            <goals><goal>select-jdk-toolchain</goal></goals>
            <configuration>
              <version>[25,26)</version>
              <!-- Else, where Maven itself runs on 25, exec would take the java on PATH. -->
              <useJdk>Never</useJdk>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <argLine>--enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1</argLine>
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
            <!-- A developer's own tables must not reach the tests. -->
            <XDG_CONFIG_HOME>${project.build.directory}/no-config</XDG_CONFIG_HOME>
          </environmentVariables>
          <!-- Many tests spend their time waiting for real processes. -->
          <forkCount>2</forkCount>
        </configuration>
        <executions>
          <execution>
            <!-- Classes named *IT test the image, so they run once it is made. -->
            <id>image-tests</id>
            <phase>integration-test</phase>
            <goals><goal>test</goal></goals>
            <configuration>
              <includes><include>**/*IT.java</include></includes>
              <!-- The slow tests of serve and lease then come first, and both forks end together. -->
              <runOrder>reversealphabetical</runOrder>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <archive>
            <manifest>
              <mainClass>dev.gpuward.cli.Main</mainClass>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
            <manifestEntries><Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access></manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals><goal>shade</goal></goals>
            <configuration>
              <outputFile>${project.build.directory}/gpuward-all.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <!-- Most of Apache Commons is never used. -->
              <minimizeJar>true</minimizeJar>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheLicenseResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer"/>
              </transformers>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/maven/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- It finds its output formats by name, so none of its classes may be dropped. -->
                  <artifact>io.prometheus:*</artifact>
                  <includes><include>**</include></includes>
                </filter>
                <filter>
                  <!-- Its native code finds classes by name. Image.java keeps one of these libraries. -->
                  <artifact>org.xerial:sqlite-jdbc</artifact>
                  <includes>
                    <include>**/*.class</include>
                    <include>sqlite-jdbc.properties</include>
                    <include>org/sqlite/native/Linux/x86_64/**</include>
                    <include>org/sqlite/native/Linux/aarch64/**</include>
                  </includes>
                </filter>
                <filter>
                  <!-- It finds its terminal provider by name. -->
                  <artifact>org.jline:jline-terminal-ffm</artifact>
                  <includes><include>**</include></includes>
                </filter>
                <filter>
                  <artifact>org.jline:jline-native</artifact>
                  <excludes><exclude>org/jline/nativ/*/**/*.*</exclude></excludes>
                </filter>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <excludes><exclude>META-INF/**</exclude></excludes>
                </filter>
                <filter>
                  <artifact>org.webjars.npm:uplot</artifact>
                  <includes><include>**/*.min.*</include><include>**/LICENSE</include></includes>
                </filter>
                <filter>
                  <artifact>com.github.luben:zstd-jni</artifact>
                  <includes>
                    <include>com/**</include>
                    <include>linux/amd64/**</include>
                    <include>linux/aarch64/**</include>
                    <include>win/amd64/**</include>
                  </includes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <id>image</id>
            <phase>package</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>java</executable>
              <arguments>
                <argument>src/build/Image.java</argument>
                <argument>${project.build.directory}/gpuward-all.jar</argument>
                <argument>${project.build.directory}/gpuward</argument>
                <argument>${project.build.outputTimestamp}</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>programs</id>
      <properties><excludedGroups>packages</excludedGroups></properties>
    </profile>

    <profile>
      <!-- With the profile dist: the tests tagged "packages" too, which install what it made. -->
      <id>everything</id>
      <properties><excludedGroups/></properties>
    </profile>

    <profile>
      <id>arm</id>
      <activation><os><arch>aarch64</arch></os></activation>
      <properties><dist.arch>arm64</dist.arch></properties>
    </profile>

    <profile>
      <!-- Every package of a release, in target/dist. -->
      <id>dist</id>
      <build>
        <plugins>
          <plugin>
            <!-- For the test that THIRD-PARTY.md names them all. -->
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.11.0</version>
            <executions>
              <execution>
                <id>bundled</id>
                <phase>package</phase>
                <goals><goal>list</goal></goals>
                <configuration>
                  <includeScope>runtime</includeScope>
                  <outputFile>${project.build.directory}/bundled.txt</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <executions>
              <execution><goals><goal>jar-no-fork</goal></goals></execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <executions>
              <execution>
                <goals><goal>jar</goal></goals>
                <configuration>
                  <subpackages>dev.gpuward.api</subpackages>
                  <detectOfflineLinks>false</detectOfflineLinks>
                  <failOnWarnings>true</failOnWarnings>
                  <quiet>true</quiet>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <version>3.8.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals><goal>single</goal></goals>
                <configuration>
                  <descriptors>
                    <descriptor>src/dist/linux.xml</descriptor>
                    <descriptor>src/dist/portable.xml</descriptor>
                  </descriptors>
                  <tarLongFileMode>posix</tarLongFileMode>
                  <attach>false</attach>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.vafer</groupId>
            <artifactId>jdeb</artifactId>
            <version>1.15</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals><goal>jdeb</goal></goals>
                <configuration>
                  <deb>${project.build.directory}/gpuward_${project.version}_${dist.arch}.deb</deb>
                  <controlDir>src/dist/deb</controlDir>
                  <attach>false</attach>
                  <dataSet>
                    <data>
                      <type>archive</type>
                      <src>${project.build.directory}/${project.build.finalName}-linux-${dist.arch}.tar.gz</src>
                      <mapper><type>perm</type><strip>1</strip><prefix>/opt/gpuward</prefix></mapper>
                    </data>
                    <data>
                      <type>link</type>
                      <linkName>/usr/bin/gpuward</linkName>
                      <linkTarget>/opt/gpuward/bin/gpuward</linkTarget>
                    </data>
                    <data>
                      <type>directory</type>
                      <src>${project.build.directory}/gpuward/share</src>
                      <excludes>zsh/**</excludes>
                      <mapper><type>perm</type><prefix>/usr/share</prefix></mapper>
                    </data>
                    <data>
                      <type>file</type>
                      <src>${project.build.directory}/gpuward/share/zsh/site-functions/_gpuward</src>
                      <mapper><type>perm</type><prefix>/usr/share/zsh/vendor-completions</prefix></mapper>
                    </data>
                    <data>
                      <type>file</type>
                      <src>THIRD-PARTY.md</src>
                      <dst>/usr/share/doc/gpuward/copyright</dst>
                    </data>
                  </dataSet>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals><goal>run</goal></goals>
                <configuration>
                  <target>
                    <delete dir="${dist.folder}"/>
                    <move todir="${dist.folder}">
                      <fileset dir="${project.build.directory}" includes="*.tar.gz *.zip *.deb"/>
                    </move>
                    <copy todir="${dist.folder}">
                      <fileset dir="${project.build.directory}" includes="${project.build.finalName}*.jar"/>
                      <fileset file="install.sh"/>
                    </copy>
                    <chmod file="${dist.folder}/install.sh" perm="755"/>
                    <copy file="pom.xml" tofile="${dist.folder}/${project.build.finalName}.pom"/>
                    <checksum algorithm="SHA-256" pattern="{0}  {1}" todir="${project.build.directory}/sums" forceoverwrite="true">
                      <fileset dir="${dist.folder}"/>
                    </checksum>
                    <concat destfile="${dist.folder}/SHA256SUMS">
                      <sort><fileset dir="${project.build.directory}/sums"/></sort>
                    </concat>
                    <delete dir="${project.build.directory}/sums"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <!-- For .ci/fuzz. The heap is the image's. -->
      <id>fuzz</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <argLine>--enable-native-access=ALL-UNNAMED -XX:+EnableDynamicAgentLoading -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx384m</argLine>
              <environmentVariables><JAZZER_FUZZ>1</JAZZER_FUZZ></environmentVariables>
              <systemPropertyVariables>
                <jazzer.instrument>dev.gpuward.**</jazzer.instrument>
                <!-- libFuzzer's own deadline for one input, as JUnit's would end the whole run. -->
                <junit.jupiter.execution.timeout.mode>disabled</junit.jupiter.execution.timeout.mode>
                <jazzer.internal.arg.0>jazzer</jazzer.internal.arg.0>
                <jazzer.internal.arg.1>-timeout=30</jazzer.internal.arg.1>
              </systemPropertyVariables>
              <workingDirectory>${project.build.directory}/fuzz</workingDirectory>
              <forkCount>1</forkCount>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <!-- For .ci/mutate. PIT is started through exec, which follows the toolchain. -->
      <id>mutate</id>
      <dependencies>
        <dependency>
          <groupId>org.pitest</groupId>
          <artifactId>pitest-command-line</artifactId>
          <version>1.30.2</version>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>org.pitest</groupId>
          <artifactId>pitest-junit5-plugin</artifactId>
          <version>1.2.3</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>

    <profile>
      <!-- The formatter's check, Error Prone on all code, NullAway on the source. -->
      <id>lint</id>
      <properties>
        <format.mode>--dry-run</format.mode>
        <!-- -Dlint.strictness=-g lists every warning, where -Werror stops at the first. -->
        <lint.strictness>-Werror</lint.strictness>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <version>3.11.0</version>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals><goal>copy</goal></goals>
                <configuration>
                  <artifactItems>
                    <artifactItem>
                      <groupId>com.google.googlejavaformat</groupId>
                      <artifactId>google-java-format</artifactId>
                      <version>1.37.0</version>
                      <classifier>all-deps</classifier>
                      <destFileName>format.jar</destFileName>
                    </artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>format</id>
                <phase>initialize</phase>
                <goals><goal>exec</goal></goals>
                <configuration>
                  <executable>java</executable>
                  <arguments>
                    <argument>src/build/Format.java</argument>
                    <argument>${project.build.directory}/dependency/format.jar</argument>
                    <argument>${format.mode}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <fork>true</fork>
              <showWarnings>true</showWarnings>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.54.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
              <compilerArgs>
                <arg>${lint.strictness}</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.file=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.main=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.model=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.processing=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED</arg>
                <arg>-J--add-exports=jdk.compiler/com.sun.tools.javac.util=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.code=ALL-UNNAMED</arg>
                <arg>-J--add-opens=jdk.compiler/com.sun.tools.javac.comp=ALL-UNNAMED</arg>
              </compilerArgs>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
