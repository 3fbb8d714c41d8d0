/* codec SEED ROUNDS: draws a picture, and takes it through stb's PNG and JPEG encoders and decoders. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { SIDE = 384, CHANNELS = 3 };

struct file {
    unsigned char bytes[2 * SIDE * SIDE * CHANNELS];
    int size;
};

static void append(void *context, void *bytes, int size)
{
    struct file *file = context;
    memcpy(file->bytes + file->size, bytes, (size_t)size);
    file->size += size;
}

/* Flat tiles, gradients and grain. */
static void draw(unsigned char *pixels, unsigned seed)
{
    unsigned noise = seed, tile = 24 + seed % 32;
    for (unsigned i = 0; i < SIDE * SIDE * CHANNELS; i++) {
        unsigned x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE, kind = (x / tile * 7 + y / tile * 3 + seed) % 4;
        noise = noise * 1103515245 + 12345;
        double wave = sin((x + i % CHANNELS * 40.0) / (9 + seed % 7)) * cos(y / 17.0);
        unsigned flat = x / tile * 37;
        pixels[i] = (unsigned char)(kind == 0 ? flat : 128 + 100 * wave + (kind == 1 ? noise >> 28 : 0));
    }
}

static unsigned decode(struct file *file)
{
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file->bytes, file->size, &width, &height, &channels, CHANNELS);
    unsigned check = pixels[(size_t)SIDE * SIDE] + (unsigned)file->size;
    stbi_image_free(pixels);
    return check;
}

int main(int count, char **arguments)
{
    static unsigned char pixels[SIDE * SIDE * CHANNELS];
    static struct file png, jpeg;
    if (count != 3)
        return 2;
    draw(pixels, (unsigned)strtoul(arguments[1], NULL, 10));
    unsigned check = 0;
    for (long rounds = strtol(arguments[2], NULL, 10); rounds > 0; rounds--) {
        png.size = jpeg.size = 0;
        stbi_write_png_to_func(append, &png, SIDE, SIDE, CHANNELS, pixels, 0);
        stbi_write_jpg_to_func(append, &jpeg, SIDE, SIDE, CHANNELS, pixels, 85);
        for (int i = 0; i < 4; i++)
            check += decode(&png) + decode(&jpeg);
    }
    printf("%u\n", check);
    return 0;
}
