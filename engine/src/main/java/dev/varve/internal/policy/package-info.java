/**
 * Decides what to compact. Each policy is a pure function from one keyspace's tree to a plan.
 *
 * <p>To add a trigger for compaction, write a method here that returns a {@code Plan} or none. It
 * runs under the compaction dispatcher's lock, so it must read little from files, and only through
 * {@code GarbagePolicy.Tables}. Each plan must remove its own cause, or the planner never runs out
 * of work. Claims, parts, retries and installing need no change. What else the trigger needs
 * depends on its input:
 *
 * <ul>
 *   <li>If it needs only the tree, give it an {@code Agenda.Due} in {@code Agenda.of} and a case in
 *       {@code Planner.first}. If writers should be paced by it, also count it in {@code Debt}.
 *   <li>If it needs a figure for each table, add a field to {@code TableProperties}, and its sum or
 *       extreme to {@code Totals} so that a search can skip the other tables.
 *   <li>If it depends on snapshots, call it from {@code Planner.search}. When it finds nothing, it
 *       must say which write the oldest reader has to pass before it could.
 *   <li>If it depends on the time, call it from there with {@code Horizon.time()}. {@code
 *       Agenda.untilTime} must say when to search again, and {@code Idleness} must not let the
 *       store rest for ever.
 *   <li>If it depends on what reads or jobs have seen, keep that in {@code LiveKeyspace}, like
 *       {@code overwriteShare}. A keyspace is searched again only when its files change. A figure
 *       that moves at other times needs a queue that {@code Planner} polls and a signal, as in
 *       {@code SeekCosts}.
 * </ul>
 */
@NullMarked
package dev.varve.internal.policy;

import org.jspecify.annotations.NullMarked;
