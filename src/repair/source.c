#include "repair/source.h"

creak_error *protect_sources(repair_job *job) {
    return creak_output_protect(job->writer.output, job->report->file);
}

creak_error *open_source(repair_job *job) {
    creak_error *error = file_open(job->scan->files.items[0].origin, &job->options, (footer_supplier){0}, &job->file);
    if (error || !HAS(&job->file->metadata->stored, FOOTER_ENCRYPTION_ALGORITHM))
        return error;
    return ERROR_AT(place_of_file(job->report->file), ENCRYPTED,
                    "The file is encrypted, and a repair would write its values without encryption");
}
