# Runs a command under Landlock: landlock.pl [rPATH | wPATH]... -- COMMAND...
# Node cannot make these system calls. Perl can, and is part of every Debian and Ubuntu, so no binary has to be shipped.
# The numbers are those of linux/landlock.h, and are the same on every architecture.
use strict;

my ($CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (444, 445, 446);
my ($WRITE_FILE, $READ_FILE, $REFER, $TRUNCATE) = (1 << 1, 1 << 2, 1 << 13, 1 << 14);
my $REMOVE_AND_MAKE = 0x1ff0;
my $SCOPE_SIGNAL = 2;
my ($PR_SET_CHILD_SUBREAPER, $PR_SET_NO_NEW_PRIVS) = (36, 38);

# These differ, by the machine field of our own ELF header: x86-64 and arm64.
open(my $self, '<:raw', '/proc/self/exe') or die "landlock: $!\n";
read($self, my $header, 20);
my $machine = { 62 => [157, 0400000], 183 => [167, 0100000] }->{ unpack('x18 S', $header) }
  or die "landlock: this processor is not supported\n";
my ($PRCTL, $O_NOFOLLOW) = @$machine;
my $O_PATH = 010000000;

my $version = syscall($CREATE_RULESET, 0, 0, 1);
die "landlock: the kernel does not offer it ($!)\n" if $version < 0;
# The first version forbids every move of a file to another folder, which no build survives.
die "landlock: it needs Linux 5.19 or later\n" if $version < 2;

my $truncate = $version >= 3 ? $TRUNCATE : 0;
my %rights = (r => $READ_FILE, w => $WRITE_FILE | $REMOVE_AND_MAKE | $REFER | $truncate);
my $file_rights = $READ_FILE | $WRITE_FILE | $truncate;
my $attributes = pack('QQQ', $rights{r} | $rights{w}, 0, $version >= 6 ? $SCOPE_SIGNAL : 0);
my $ruleset = syscall($CREATE_RULESET, $attributes, length $attributes, 0);
die "landlock: $!\n" if $ruleset < 0;

# A grant that fails, as for a path that has gone, only leaves the process with less.
sub grant {
  my ($handle, $access) = @_;
  my $rule = pack('Ql', -d $handle ? $access : $access & $file_rights, fileno $handle);
  syscall($ADD_RULE, $ruleset, 1, $rule, 0);
}

while ((my $grant = shift) ne '--') {
  sysopen(my $handle, substr($grant, 1), $O_PATH | $O_NOFOLLOW) or next;
  grant($handle, $rights{ substr($grant, 0, 1) });
}
# Scripts open these again, as /dev/stdin and the like.
grant(\*STDIN, $READ_FILE);
grant($_, $file_rights) for \*STDOUT, \*STDERR;

# Orphans become our children, so that not even a daemon can outlive the command.
syscall($PRCTL, $PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
my $command = fork() // die "landlock: $!\n";
if ($command == 0) {
  syscall($PRCTL, $PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall($RESTRICT_SELF, $ruleset, 0) == 0
    or die "landlock: $!\n";
  exec { $ARGV[0] } @ARGV or die "Cannot run $ARGV[0]: $!\n";
}

# The supervisor signals the command itself, and we have to see it to its end.
$SIG{TERM} = 'IGNORE';
1 until wait() == $command;
my $status = $?;

sub children {
  open(my $list, '<', "/proc/$$/task/$$/children") or return;
  return split(' ', <$list> // '');
}

# What is left gets a second to end by itself. On a busy machine a killed process can take seconds to go, and only then
# do its own children become ours.
my ($WNOHANG, %asked) = (1);
for (my $round = 0; $round < 3000 && (my @left = children()); $round++) {
  if ($round < 100) { kill('TERM', grep { !$asked{$_}++ } @left) } else { kill('KILL', @left) }
  select(undef, undef, undef, 0.01);
  1 while waitpid(-1, $WNOHANG) > 0;
}
exit($status & 127 ? 128 + ($status & 127) : $status >> 8);
