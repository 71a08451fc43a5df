/* What each file of this folder offers to the entry point. */
#pragma once

#include "sqlite/function.h"
#include "sqlite/row_source.h"

extern const Function SCALAR_FUNCTIONS[], HAMMING_FUNCTIONS[];
extern const Function SUM_FUNCTIONS[];
extern const Function TRANSFORM_FUNCTIONS[];
extern const Function TRAINING_FUNCTIONS[], MODEL_FUNCTIONS[];
extern const Function SETTING_FUNCTIONS[];
extern const Function FILE_FUNCTIONS[];
extern const Function MAP_FUNCTIONS[], PLOT_FUNCTIONS[];

extern const RowSource VEC_WORDS, VEC_TOKENS;
extern const RowSource VEC_EACH, VEC_POINTS;
extern const RowSource VEC_IMPORT, VEC_IMPORT_FILE;

/* sqlite-vec's dialect */
extern const Function VEC0_FUNCTIONS[], VEC0_HAMMING_FUNCTIONS[];
extern const RowSource VEC0_EACH;
