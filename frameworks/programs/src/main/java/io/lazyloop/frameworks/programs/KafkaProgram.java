package io.lazyloop.frameworks.programs;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Time;

/** A broker with its controller. Each client fills a topic, and reads it back in a group. */
public final class KafkaProgram {
  private KafkaProgram() {}

  public static void main(String[] args) throws Exception {
    int messages = Integer.parseInt(args[0]);
    String address = "127.0.0.1:" + Work.freePort();
    var broker = new KafkaRaftServer(KafkaConfig.fromProps(format(address), false), Time.SYSTEM);
    broker.startup();
    Map<String, Object> settings = Map.of("bootstrap.servers", address);
    try (Admin admin = Admin.create(settings)) {
      long bytes =
          Work.onEachClient(
              client -> {
                var topic = new NewTopic(topicOf(client), 1, (short) 1);
                admin.createTopics(List.of(topic)).all().get();
                produce(settings, client, messages);
                return consume(settings, client, messages);
              });
      var offsets = admin.listConsumerGroupOffsets(topicOf(0)).partitionsToOffsetAndMetadata();
      long committed = offsets.get().values().iterator().next().offset();
      Work.report(bytes + " bytes, committed up to " + committed);
    } finally {
      broker.shutdown();
      broker.awaitShutdown();
    }
  }

  /** Prepares the broker's storage, and returns its settings. */
  private static Properties format(String address) throws IOException {
    String controller = "127.0.0.1:" + Work.freePort();
    Path file =
        Files.writeString(
            Path.of("server.properties"),
            """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%s,CONTROLLER://%s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=logs
            log.segment.bytes=4000000
            log.cleaner.dedupe.buffer.size=4000000
            offsets.topic.num.partitions=1
            offsets.topic.replication.factor=1
            group.initial.rebalance.delay.ms=0
            """
                .formatted(address, controller));
    String[] command = {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()};
    if (StorageTool.execute(command, new PrintStream(OutputStream.nullOutputStream())) != 0) {
      throw new IOException("could not format the broker's storage");
    }
    Properties settings = new Properties();
    try (var text = Files.newBufferedReader(file)) {
      settings.load(text);
    }
    return settings;
  }

  private static void produce(Map<String, Object> settings, int client, int messages)
      throws Exception {
    var bytes = new ByteArraySerializer();
    try (var producer = new KafkaProducer<>(settings, bytes, bytes)) {
      for (int index = 0; index < messages; index++) {
        var sent =
            producer.send(new ProducerRecord<>(topicOf(client), Work.message(client, index)));
        if (index % 20 == 0 || index == messages - 1) {
          sent.get();
        }
      }
    }
  }

  private static long consume(Map<String, Object> common, int client, int messages) {
    Map<String, Object> settings = new HashMap<>(common);
    settings.put("group.id", topicOf(client));
    settings.put("auto.offset.reset", "earliest");
    var bytes = new ByteArrayDeserializer();
    long checked = 0;
    try (var consumer = new KafkaConsumer<>(settings, bytes, bytes)) {
      consumer.subscribe(List.of(topicOf(client)));
      for (int index = 0; index < messages; consumer.commitSync()) {
        for (var message : consumer.poll(Duration.ofSeconds(1))) {
          checked += Work.check(client, index++, message.value());
        }
      }
    }
    return checked;
  }

  private static String topicOf(int client) {
    return "client-" + client;
  }
}
