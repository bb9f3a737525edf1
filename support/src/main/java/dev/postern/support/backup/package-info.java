/** The file, the schedule and the restore that backups of a gateway and of a runner share. */
@NullMarked
package dev.postern.support.backup;

import org.jspecify.annotations.NullMarked;
