package io.lazyloop.frameworks.catalogue;

import org.springframework.data.repository.CrudRepository;

interface Items extends CrudRepository<Item, Integer> {}
