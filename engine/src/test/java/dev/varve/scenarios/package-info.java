/**
 * What a service meets in use, on real files and threads. Costs are counted and never timed. The
 * scenarios are scaled down unless {@code -Dvarve.test.full=true} is given.
 */
package dev.varve.scenarios;
