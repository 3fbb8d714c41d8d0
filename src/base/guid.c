#include "base/guid.h"

#include <md5.h>
#include <string.h>

uint64_t guid_of(const char *name, size_t length)
{
    MD5_CTX state;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&state);
    MD5Update(&state, (const uint8_t *)name, length);
    MD5Final(digest, &state);
    uint64_t guid;
    memcpy(&guid, digest, sizeof guid);
    return guid;
}
