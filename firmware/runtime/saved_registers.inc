/* For assembly: stores or loads ra and s0 to s11, with which a stack that is not running ends. They take 112 bytes. */
    .macro each_saved access
    .set offset, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \access \register, offset(sp)
    .set offset, offset + 8
    .endr
    .endm
