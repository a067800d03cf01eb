package dev.varve.simulation;

import dev.varve.typed.StoreMap;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;

/** Draws one commit of a typed map, by any of its ways of writing, and does the same to a model. */
final class MapWrites {
  static final int KEYS = 60;

  /** An order with no customer is in no index. */
  record Order(String customer, int cents) {}

  record Kept(Order order, long expiresAt) {}

  private MapWrites() {}

  /** The model has only rows that have not expired. Returns the call's result and the model's. */
  static List<Object> apply(
      long seed, long now, StoreMap<Integer, Order> map, NavigableMap<Integer, Kept> model) {
    SplittableRandom random = new SplittableRandom(seed);
    int key = random.nextInt(KEYS);
    int end = key + random.nextInt(12);
    Order order =
        new Order(random.nextInt(6) == 0 ? null : "c" + random.nextInt(4), random.nextInt(3));
    Kept old = model.get(key);
    Order was = old == null ? null : old.order;
    Kept lasting = new Kept(order, Long.MAX_VALUE);
    Kept changed = old == null ? lasting : new Kept(order, old.expiresAt);
    NavigableMap<Integer, Kept> part = model.subMap(key, true, end, false);
    StoreMap<Integer, Order> view = map.descendingMap().subMap(end, false, key, true);
    // The model changes first, since a call that fails may have been applied.
    switch (random.nextInt(14)) {
      case 0, 1, 2 -> {
        model.put(key, lasting);
        return Arrays.asList(map.put(key, order), was);
      }
      case 3, 4 -> {
        long expiresAt = now + random.nextInt(1, 30);
        model.put(key, new Kept(order, expiresAt));
        return Arrays.asList(map.put(key, order, Instant.ofEpochMilli(expiresAt)), was);
      }
      case 5 -> {
        model.remove(key);
        return Arrays.asList(map.remove(key), was);
      }
      case 6 -> {
        model.putIfAbsent(key, lasting);
        return Arrays.asList(map.putIfAbsent(key, order), was);
      }
      case 7 -> {
        model.put(key, changed);
        return List.of(map.merge(key, order, (_, given) -> given), order);
      }
      case 8 -> {
        Integer last = part.isEmpty() ? null : part.pollLastEntry().getKey();
        return Arrays.asList(view.keySet().pollFirst(), last);
      }
      case 9 -> {
        boolean all = random.nextInt(15) == 0;
        (all ? model : part).clear();
        (all ? map : view).values().clear();
      }
      case 10 -> {
        if (!part.isEmpty()) {
          part.compute(part.lastKey(), (_, kept) -> new Kept(order, kept.expiresAt));
          view.entrySet().iterator().next().setValue(order);
        }
      }
      case 11 -> {
        if (part.pollLastEntry() != null) {
          Iterator<Order> values = view.values().iterator();
          values.next();
          values.remove();
        }
      }
      case 12 -> {
        model.putAll(Map.of(key, lasting, end + 1, lasting));
        map.putAll(Map.of(key, order, end + 1, order));
      }
      default -> {
        boolean matches = order.equals(was);
        model.remove(matches ? key : -1);
        return List.of(map.remove(key, order), matches);
      }
    }
    return List.of(0, 0);
  }
}
