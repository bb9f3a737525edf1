/** What the gateway's API and the runner's console share. */
@NullMarked
package dev.postern.support.http;

import org.jspecify.annotations.NullMarked;
