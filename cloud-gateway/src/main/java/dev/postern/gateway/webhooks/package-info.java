/** Signed calls to a tenant's own service, as the Standard Webhooks specification has them. */
@NullMarked
package dev.postern.gateway.webhooks;

import org.jspecify.annotations.NullMarked;
