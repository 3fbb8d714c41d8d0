#pragma once

#include <stdbool.h>
#include <stdio.h>

void help_print(FILE *out, bool with_all_options);
