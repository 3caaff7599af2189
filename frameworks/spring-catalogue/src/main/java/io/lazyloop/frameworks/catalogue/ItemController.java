package io.lazyloop.frameworks.catalogue;

import static java.util.Objects.requireNonNull;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Reads an item, counts the view in Redis, logs it, and answers in JSON. */
@RestController
class ItemController {
  private static final Logger LOG = LoggerFactory.getLogger(ItemController.class);

  record View(int id, String name, long views) {}

  private final Items items;
  private final StringRedisTemplate redis;

  ItemController(Items items, StringRedisTemplate redis) {
    this.items = items;
    this.redis = redis;
  }

  @GetMapping("/items/{id}")
  ResponseEntity<View> item(@PathVariable int id) {
    return ResponseEntity.of(items.findById(id).map(this::view));
  }

  private View view(Item item) {
    long views = requireNonNull(redis.opsForValue().increment("views:" + item.id));
    LOG.info("item {} has had {} views", item.id, views);
    return new View(item.id, item.name, views);
  }
}
