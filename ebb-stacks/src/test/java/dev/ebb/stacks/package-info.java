/**
 * The libraries that applications use, each set up as its manual says and given Ebb's port.
 *
 * <p>The server's clock moves only when a test moves it. What a library times by its own clock is
 * awaited.
 */
package dev.ebb.stacks;
