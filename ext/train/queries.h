/* How the task `search` makes queries and targets of the user's rows.
 *
 * A few words of a row should find the rest of it: the inverse cloze task (Lee et al., 2019). The
 * text of a pair should find its match, and the other texts that have the same one. */
#pragma once

#include "train/contrast.h"

Contrast contrast_for_search(const TrainSettings *settings);
