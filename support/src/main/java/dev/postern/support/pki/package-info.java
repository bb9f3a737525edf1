/** Keys, certificates and the TLS set-up of both links. */
@NullMarked
package dev.postern.support.pki;

import org.jspecify.annotations.NullMarked;
