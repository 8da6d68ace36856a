/* The command line. Nearly all flags come from the library's table of options. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

enum { FIRST_LONG_CODE = 256, MOST_FLAGS = 200 };

static void set_quiet(struct command *command, const char *flag)
{
    command->quiet = true;
}

static void set_compares(struct command *command, const char *flag)
{
    command->compares = true;
}

static void show_help(struct command *command, const char *flag)
{
    print_help(command->context, stdout);
    exit(fflush(stdout) ? EXIT_BAD_INPUT : EXIT_DONE);
}

static void show_version(struct command *command, const char *flag)
{
    printf("prof-convert %s\nfeatures: %s\n", prof_version(), prof_features());
    exit(EXIT_DONE);
}

static void refuse(struct command *command, const char *flag)
{
    fail_usage("--%s is a flag of jfrconv that prof-convert does not take", flag);
}

const struct own_flag own_flags[] = {
    {{.flag = "diff", .help = "compare BASE with NEW, each a file or a directory"}, set_compares},
    {{.flag = "quiet", .letter = 'q', .help = "no closing line and no progress bar; warnings stay"},
     set_quiet},
    {{.flag = "help", .letter = 'h', .help = "print this"}, show_help},
    {{.flag = "version", .letter = 'v', .help = "print the version, and the features of this build"},
     show_version},
    {{.flag = "classify"}, refuse},
    {{.flag = "grain", .value_name = "X"}, refuse},
    {{.flag = "latency", .value_name = "X"}, refuse},
    {{.flag = "tag", .value_name = "X"}, refuse},
    {{.flag = "tree"}, refuse},
    {{0}},
};

/* Both tables, in the form that getopt_long takes. */
struct parser {
    size_t count;
    const prof_option *flags[MOST_FLAGS];
    struct option longs[MOST_FLAGS + 1];
    char shorts[2 * MOST_FLAGS + 2];
};

static void add_flag(struct parser *parser, const prof_option *flag)
{
    if (!flag->flag || parser->count == MOST_FLAGS)
        return;
    int code = flag->letter ? flag->letter : FIRST_LONG_CODE + (int)parser->count;
    parser->flags[parser->count] = flag;
    parser->longs[parser->count++] =
        (struct option){flag->flag, flag->value_name ? required_argument : no_argument, NULL, code};
    char *end = strchr(parser->shorts, '\0');
    end[0] = flag->letter;
    end[1] = flag->letter && flag->value_name ? ':' : '\0';
}

static void apply(struct command *command, const prof_option *flag, const char *value)
{
    prof_error error;
    if (!flag->name)
        ((const struct own_flag *)flag)->act(command, flag->flag);
    else if (prof_options_set(command->options, flag->name,
                              flag->value_name ? value
                              : flag->preset   ? flag->preset
                                               : "true",
                              &error) != PROF_OK)
        exit((int)report_error(&error));
}

void parse_arguments(struct command *command, int argc, char **argv)
{
    struct parser parser = {.shorts = ":"};
    for (size_t i = 0; prof_option_at(i); i++)
        add_flag(&parser, prof_option_at(i));
    for (const struct own_flag *own = own_flags; own->act; own++)
        add_flag(&parser, &own->described);
    for (int code; (code = getopt_long(argc, argv, parser.shorts, parser.longs, NULL)) != -1;) {
        if (code == ':')
            fail_usage("%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE && strncmp(argv[optind - 1], "--", 2) != 0)
            fail_usage("unknown flag -%c; --help lists the flags", optopt);
        if (code == '?')
            fail_usage("unknown flag %s; --help lists the flags", argv[optind - 1]);
        for (size_t index = 0; index < parser.count; index++)
            if (parser.longs[index].val == code)
                apply(command, parser.flags[index], optarg);
    }
    command->files = argv + optind;
    command->file_count = (size_t)(argc - optind);
}
