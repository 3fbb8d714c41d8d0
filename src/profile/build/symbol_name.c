#include "profile/build/symbol_name.h"

#include "base/text.h"

/* Cuts a final `marker`, which ends in a dot, and the dotless text after it. */
static size_t without_suffix(const char *name, size_t length, const char *marker)
{
    const char *dot = memrchr(name, '.', length);
    size_t through_dot = dot ? (size_t)(dot - name) + 1 : 0, marker_length = strlen(marker);
    bool has_marker =
        through_dot >= marker_length && memcmp(name + through_dot - marker_length, marker, marker_length) == 0;
    return has_marker ? through_dot - marker_length : length;
}

size_t symbol_name_canonical_length(const char *name)
{
    return without_suffix(name, without_suffix(name, strlen(name), ".llvm."), ".part.");
}

size_t symbol_name_stem_length(const char *name)
{
    static const char unique[] = ".__uniq.";
    const char *end = strchrnul(name + (*name == '.'), '.');
    if (*end && text_starts_with(end, unique))
        end = strchrnul(end + strlen(unique), '.');
    return (size_t)(end - name);
}

bool symbol_name_is_mangled(const char *name)
{
    return text_starts_with(name, "_Z") || text_starts_with(name, "_R");
}

bool symbol_name_is_part(const char *name)
{
    static const char *const markers[] = {".cold", ".warm", ".__part", ".eh"};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        for (size_t i = 0; i < COUNT_OF(markers); i++)
            if (text_starts_with(dot, markers[i]) && strchr(".", dot[strlen(markers[i])]))
                return true;
    return false;
}
