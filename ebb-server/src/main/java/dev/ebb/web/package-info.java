/**
 * What {@code http-port} serves. It runs on a thread of its own, and only visits the data thread.
 */
@NullMarked
package dev.ebb.web;

import org.jspecify.annotations.NullMarked;
