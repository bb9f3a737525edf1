/** Signs users in, and proves that it has worked. */
@NullMarked
package dev.postern.agent.browser.login;

import org.jspecify.annotations.NullMarked;
