/** OpenID Connect: checking a provider's tokens, and signing people in through it. */
@NullMarked
package dev.postern.support.oidc;

import org.jspecify.annotations.NullMarked;
