#include "firmware/apps/common/command.h"

#include "firmware/apps/common/number.h"

#include <stdio.h>
#include <string.h>

static bool assign(const char* program, struct parameter* parameter, const char* text) {
    if (parse_number(text, parameter->least, parameter->most, &parameter->value))
        return true;
    printf("%s: %s must be from %lu to %lu, not '%s'\n", program, parameter->name, parameter->least, parameter->most,
           text);
    return false;
}

static bool assign_option(const char* program, struct parameter* const* options, const char* word) {
    for (; *options; ++options) {
        const size_t length = strlen((*options)->name);
        if (strncmp(word, (*options)->name, length) == 0 && word[length] == '=')
            return assign(program, *options, word + length + 1);
    }
    printf("%s: unknown option '%s'\n", program, word);
    return false;
}

static bool parse(const char* program, struct parameter* const* parameters, char** words) {
    for (; *parameters && (*parameters)->positional; ++parameters)
        if (!*words || !assign(program, *parameters, *words++))
            return false;
    for (; *words; ++words)
        if (!assign_option(program, parameters, *words))
            return false;
    return true;
}

static void print_usage(const char* program, const struct command* command) {
    printf("usage: %s %s", program, command->name);
    for (struct parameter* const* parameter = command->parameters; *parameter; ++parameter)
        printf((*parameter)->positional ? " %s" : " [%s=N]", (*parameter)->name);
    putchar('\n');
}

const struct command* command_parse(const char* program, const struct command* commands, int argc, char** argv) {
    for (const struct command* command = commands; argc > 1 && command->name; ++command) {
        if (strcmp(argv[1], command->name) != 0)
            continue;
        if (parse(program, command->parameters, argv + 2))
            return command;
        print_usage(program, command);
        return NULL;
    }
    for (; commands->name; ++commands)
        print_usage(program, commands);
    return NULL;
}
