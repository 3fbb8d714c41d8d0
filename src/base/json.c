#include "base/json.h"

#include <math.h>

#include "base/text.h"

static void new_line(struct json *json)
{
    if (json->is_compact)
        return;
    buffer_byte(json->out, '\n');
    buffer_repeat(json->out, ' ', 2 * json->depth);
}

static struct buffer *start_value(struct json *json, const char *key)
{
    if (json->has_members)
        buffer_byte(json->out, ',');
    if (json->depth > 0)
        new_line(json);
    json->has_members = true;
    if (key) {
        text_put_json(json->out, key);
        buffer_text(json->out, json->is_compact ? ":" : ": ");
    }
    return json->out;
}

void json_open(struct json *json, const char *key, char bracket)
{
    buffer_byte(start_value(json, key), (uint8_t)bracket);
    json->depth++;
    json->has_members = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_members)
        new_line(json);
    buffer_byte(json->out, (uint8_t)bracket);
    json->has_members = true;
    if (json->depth == 0)
        new_line(json);
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (value)
        text_put_json(start_value(json, key), value);
    else
        buffer_text(start_value(json, key), "null");
}

void json_integer(struct json *json, const char *key, uint64_t value)
{
    buffer_decimal(start_value(json, key), value);
}

void json_address(struct json *json, const char *key, uint64_t value)
{
    buffer_text(start_value(json, key), "\"0x");
    buffer_hex(json->out, value);
    buffer_byte(json->out, '"');
}

void json_real(struct json *json, const char *key, double value)
{
    buffer_printf(start_value(json, key), isfinite(value) ? "%.6g" : "null", value);
}

void json_boolean(struct json *json, const char *key, bool value)
{
    buffer_text(start_value(json, key), value ? "true" : "false");
}
