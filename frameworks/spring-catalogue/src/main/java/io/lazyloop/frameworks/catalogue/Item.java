package io.lazyloop.frameworks.catalogue;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** A row of the table {@code item}. Hibernate writes the fields. */
@Entity
class Item {
  @Id int id;
  String name = "";
}
