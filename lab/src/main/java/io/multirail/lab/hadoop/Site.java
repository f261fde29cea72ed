package io.multirail.lab.hadoop;

import io.multirail.lab.Command;
import io.multirail.lab.LabException;
import io.multirail.lab.Project;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** What an operator installs on every node: a Hadoop release, further jars and the settings. */
public final class Site {
  /** The release that is tested, unless {@code -Dmultirail.hadoop} names another. */
  public static final String HADOOP_VERSION = System.getProperty("multirail.hadoop", "3.4.2");

  private final Path home;
  private final List<String> extraClassPath = new ArrayList<>();
  private final Map<String, String> properties = new TreeMap<>();

  public Site(String hadoopVersion) {
    String output =
        Command.of(Project.root().resolve("lab/fetch/hadoop-home"), hadoopVersion)
            .output(Duration.ofMinutes(15));
    home = Path.of(output.substring(output.lastIndexOf('\n') + 1));
  }

  public Site set(String key, Object value) {
    properties.put(key, value.toString());
    return this;
  }

  /** Takes every property of a file in {@code conf-templates/deployment}. */
  public Site template(String name) {
    Path file = Project.root().resolve("conf-templates/deployment").resolve(name);
    try {
      NodeList all =
          DocumentBuilderFactory.newInstance()
              .newDocumentBuilder()
              .parse(file.toFile())
              .getElementsByTagName("property");
      for (int i = 0; i < all.getLength(); i++) {
        Element property = (Element) all.item(i);
        set(textOf(property, "name"), textOf(property, "value"));
      }
      return this;
    } catch (IOException | ParserConfigurationException | SAXException e) {
      throw new LabException("Cannot read " + file, e);
    }
  }

  /** Puts a jar on the class path of the daemons, of clients and of MapReduce's containers. */
  public Site install(Path jar) {
    extraClassPath.add(jar.toString());
    return this;
  }

  /** Hadoop's jars and the installed ones, as entries of a class path. */
  public List<String> classPath() {
    List<String> entries = new ArrayList<>(List.of(home + "/jars/*"));
    entries.addAll(extraClassPath);
    return entries;
  }

  /** The class path entry of Hadoop's mini clusters and test utilities. */
  public String testJars() {
    return home + "/test-jars/*";
  }

  /** Writes a configuration directory, in which this site's settings beat the defaults. */
  void writeTo(Path directory, Map<String, String> defaults) {
    Map<String, String> all = new TreeMap<>(defaults);
    all.putAll(properties);
    try {
      Files.createDirectories(directory);
      // Each file overrides another set of Hadoop's defaults.
      for (String name : List.of("core-site.xml", "yarn-site.xml", "mapred-site.xml")) {
        try (OutputStream out = Files.newOutputStream(directory.resolve(name))) {
          writeXml(all, out);
        }
      }
      Files.write(
          directory.resolve("log4j.properties"),
          List.of(
              "log4j.rootLogger=INFO,out",
              "log4j.appender.out=org.apache.log4j.ConsoleAppender",
              "log4j.appender.out.layout=org.apache.log4j.PatternLayout",
              "log4j.appender.out.layout.ConversionPattern=%d{ABSOLUTE} %p %c{1}: %m%n"));
    } catch (IOException | XMLStreamException e) {
      throw new LabException("Cannot write " + directory, e);
    }
  }

  private static void writeXml(Map<String, String> all, OutputStream out)
      throws XMLStreamException {
    XMLStreamWriter xml = XMLOutputFactory.newInstance().createXMLStreamWriter(out, "UTF-8");
    xml.writeStartElement("configuration");
    for (Map.Entry<String, String> property : all.entrySet()) {
      xml.writeCharacters("\n");
      xml.writeStartElement("property");
      writeElement(xml, "name", property.getKey());
      writeElement(xml, "value", property.getValue());
      xml.writeEndElement();
    }
    xml.writeEndElement();
    xml.close();
  }

  private static void writeElement(XMLStreamWriter xml, String tag, String text)
      throws XMLStreamException {
    xml.writeStartElement(tag);
    xml.writeCharacters(text);
    xml.writeEndElement();
  }

  private static String textOf(Element property, String tag) {
    return property.getElementsByTagName(tag).item(0).getTextContent();
  }
}
