/* For lld: keeps the hot and the cold data of clang's -fpartition-static-data-sections in sections of their own. */
SECTIONS {
    .rodata.hot : { *(.rodata.hot .rodata.hot.*) }
    .rodata.unlikely : { *(.rodata.unlikely .rodata.unlikely.*) }
} INSERT BEFORE .text;

SECTIONS {
    .data.rel.ro.hot : { *(.data.rel.ro.hot .data.rel.ro.hot.*) }
    .data.rel.ro.unlikely : { *(.data.rel.ro.unlikely .data.rel.ro.unlikely.*) }
} INSERT BEFORE .dynamic;

SECTIONS {
    .data.hot : { *(.data.hot .data.hot.*) }
    .data.unlikely : { *(.data.unlikely .data.unlikely.*) }
} INSERT BEFORE .data;

SECTIONS {
    .bss.hot : { *(.bss.hot .bss.hot.*) }
    .bss.unlikely : { *(.bss.unlikely .bss.unlikely.*) }
} INSERT BEFORE .bss;
