/* The first half of any command that reads recordings: count them all, and choose the samples of each binary. */
#pragma once

#include "cli/inputs.h"
#include "profile/count/choice.h"

struct intake {
    const struct options *options;
    struct workers workers;
    struct inputs inputs;
    struct census census;
    struct counts from_files; /* counts files, which belong to no event */
    size_t counts_file_count;
    uint8_t *event_uses; /* of enum event_use, by the events of the census */
};

/* The intake must not move. Free it even if this fails. */
MUST_USE struct error *intake_open(struct intake *intake, const struct options *options);
MUST_USE struct error *intake_count(struct intake *intake, struct tally_wants wants);
/* Free the choice even if this fails. */
MUST_USE struct error *intake_choose(struct choice *choice, struct intake *intake, uint32_t target, bool keeps_weights);
void intake_note_use(struct intake *intake, const struct pooled_event *event, uint8_t use);
/* Appends the closing lines about the samples. */
void intake_describe(struct buffer *lines, const struct intake *intake);
/* All but those that say where the samples went. */
void intake_describe_doubts(struct buffer *lines, const struct intake *intake);
void intake_free(struct intake *intake);
