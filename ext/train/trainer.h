/* A training run, as a task sees it. A task leaves the words' vectors in the first rows of the
 * inputs. */
#pragma once

#include "train/epochs.h"
#include "train/settings.h"
#include "train/weights.h"

typedef struct {
    const TrainSettings *settings;
    const Model *earlier; /* to train on from, or NULL */
    bool is_imported;     /* the earlier model came from vec_model, and not from this task */
    Dictionary vocabulary;
    Corpus corpus;
    Schedule schedule;
    Progress *quiet; /* for the work before and after the epochs, which shows no bar */

    Subwords subwords;
    SgnsWeights weights;
    float *centre; /* zeros, or what is to be taken from every vector */
} Trainer;

/* These return after the last epoch. Each fails if it can learn nothing from the corpus. */
bool learn_words(Trainer *trainer, Error *error);
bool learn_search(Trainer *trainer, Error *error);
bool learn_recommend(Trainer *trainer, Error *error);
