/* Any bytes as a symbol. */
#include "base/demangle.h"
#include "base/text.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { WIDTH = 40 };
    AUTO_VECTOR struct buffer symbol = {0}, name = {0}, brief = {0};
    buffer_bytes(&symbol, data, size);
    demangle(&name, buffer_string(&symbol));
    demangle_abridge(&brief, buffer_string(&name), WIDTH);
    if (text_width(buffer_string(&brief)) > WIDTH)
        abort();
    return 0;
}
