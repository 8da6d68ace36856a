prof-convert(1)

# NAME

prof-convert - convert, merge, summarise and compare profiles

# SYNOPSIS

*prof-convert* [_flags_] _input_... _output_++
*prof-convert* [_flags_] _input_++
*prof-convert* [_flags_] *--diff* _base_ _new_ [_output_]++
*prof-convert* [_flags_] *--events* _list_ _input_... [_output_]

# DESCRIPTION

The first form converts. Inputs are recognised by content, also inside gzip,
zstd, xz, bzip2 and LZ4. Several inputs, or the profiles in a directory or in a
tar or zip file, are merged. The output's format follows its name, or *-o*. The
name *-* is standard input or output.

The second form reports what went wrong, and where the time goes. The third
compares two profiles. The fourth lists a JFR recording's events, or writes them
as a table, a smaller recording or an archive.

A profile holds one or more _kinds_ of sample, such as cpu, wall, alloc and
lock. Each has a count and, where that means something, a total in nanoseconds
or bytes. Formats that can hold every kind get every kind. The others get cpu,
else wall, else the input's own default. Kinds are never added to each other.

Names that differ from run to run, such as those of lambdas and proxies, are
made stable, except in pfz and JFR outputs and when one file is converted to its
own format.

The output appears whole or not at all. An existing file is replaced only with
*-f*, and a JFR recording that another program wrote is never replaced. A
recording with an unfinished tail is converted as far as it goes, with a
warning. Any other damage is an error unless *--salvage* is given.

# FLAGS

@FLAGS@
# FORMATS

Add _.gz_ or _.zst_ to an output's name or format to compress it.

@FORMATS@

# LIMITS

An input that passes a limit is refused. *--limit* changes these defaults.

@LIMITS@

# EXIT STATUS

*0*
	Done.

*1*
	Bad input, or a read or write failed.

*2*
	Bad usage.

*3*
	A comparison passed the limit set by *--max-change*.

# EXAMPLES

@EXAMPLES@

# SEE ALSO

*jfr*(1), *perf*(1), *pcre2pattern*(3)
