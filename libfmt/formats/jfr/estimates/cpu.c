/* docs/estimates.md gives the method. Times and amounts are nanoseconds. */
#include "formats/jfr/estimates/cpu.h"

#include <math.h>

/* A cell with fewer samples is pooled with the others, since one sample would otherwise carry a whole thread.
 */
enum { ENOUGH_SAMPLES = 20 };
/* Past this many times the wall time that they stand for, samples say too little about a thread's CPU time.
 */
enum { MOST_JAVA_FACTOR = 10, MOST_NATIVE_FACTOR = 2 };
/* The readings of one round lie at most this far apart. */
enum { ONE_ROUND = 50000000 };
/* And the samples of one period, unless the sampler has to wait. */
enum { AT_ONCE = 1000000 };
/* The gauges are the carriers' and the samples are the virtual threads', so all of these count as one thread.
 */
enum { VIRTUAL_THREADS = 0 };

/* CPU time, and the sampled time that it was given to, for Java and for native code. */
struct ratio {
    double cpu[2], sampled[2];
    uint64_t counts[2];
};

struct cpu_thread {
    uint64_t key;
    uint32_t counts_as; /* itself, or VIRTUAL_THREADS */
    bool is_system, has_samples;
    int64_t start; /* 0 if it is not recorded */
    int64_t first_seen, last_seen, last_reading;
    uint32_t last_cell; /* plus 1 */
    struct ratio measured;
};

struct round {
    int64_t end, start;
    /* For Java, and for all native code. */
    double sampled[2], crowding[2];
    uint32_t counts[2], most[2];
    uint32_t working_in_native; /* the part of counts[IN_NATIVE] */

    double process_cpu, machine_busy, gauged_time; /* by the process's gauge, while that was read */
    double thread_cpu;                             /* as if the JVM had one CPU */
    bool jvm_is_full;         /* its threads used all of its CPUs, which may be only some of the machine's */
    double java_while_gauged; /* the part of sampled[IN_JAVA] */
    double measured_cpu, guessed_cpu;
    double paused;         /* by the collector */
    uint32_t threads;      /* that have a reading */
    uint32_t late_samples; /* for which the sampler had to wait */
};

bool cpu_add_chunk(struct cpu_estimate *estimate, struct job *job, const struct gauges *gauges, int64_t start,
                   int64_t end)
{
    if (!estimate->threads.count) {
        estimate->start = start;
        estimate->machine = gauges->machine;
        struct cpu_thread all_virtual = {UINT64_MAX, .first_seen = INT64_MAX};
        (void)table_intern(job, &estimate->threads, &all_virtual, sizeof all_virtual.key);
    }
    estimate->end = end;
    estimate->chunk_threads.count = 0;
    for (size_t i = 0; i < gauges->threads.count && job_ok(job); i++) {
        const struct thread_facts *facts = &gauges->threads.items[i];
        struct cpu_thread fresh = {facts->key, (uint32_t)estimate->threads.count, .first_seen = INT64_MAX};
        bool matters = !facts->is_virtual && (facts->described || facts->start);
        uint32_t index =
            matters ? table_intern(job, &estimate->threads, &fresh, sizeof fresh.key) : VIRTUAL_THREADS;
        if (index == NO_ID || !vec_push(job, &estimate->chunk_threads, index) || !matters)
            continue;
        struct cpu_thread *thread = &estimate->threads.items[index];
        thread->counts_as = facts->is_carrier ? VIRTUAL_THREADS : thread->counts_as;
        thread->is_system |= facts->is_system;
        thread->start = thread->start ? thread->start : facts->start;
    }
    for (size_t i = 0; i < gauges->thread_loads.count && job_ok(job); i++) {
        struct thread_load load = gauges->thread_loads.items[i];
        load.thread = cpu_thread(estimate, load.thread);
        vec_push(job, &estimate->thread_loads, load);
    }
    return vec_append(job, &estimate->process_loads, gauges->process_loads.items,
                      gauges->process_loads.count) &&
           vec_append(job, &estimate->pauses, gauges->pauses.items, gauges->pauses.count) && job_ok(job);
}

static double elapsed(int64_t from, int64_t to)
{
    return to > from ? (double)((uint64_t)to - (uint64_t)from) : 0;
}

static void note_seen(struct cpu_thread *thread, int64_t time)
{
    thread->first_seen = MIN(thread->first_seen, time);
    thread->last_seen = MAX(thread->last_seen, time);
}

/* A thread's gauge is also read when it ends. A round's readings share their time, or their threads live on.
 */
static bool find_rounds(struct cpu_estimate *estimate, struct job *job)
{
    struct cpu_thread *threads = estimate->threads.items;
    const struct thread_load *loads = estimate->thread_loads.items;
    size_t count = estimate->thread_loads.count;
    sort_by_time(&estimate->thread_loads);
    for (size_t i = 0; i < estimate->samples.count; i++)
        note_seen(&threads[estimate->samples.items[i].thread], estimate->samples.items[i].time);
    for (size_t i = 0; i < count; i++)
        note_seen(&threads[loads[i].thread], loads[i].time);
    int64_t start = estimate->start;
    for (size_t i = 0; i < count; i++) {
        int64_t time = loads[i].time;
        if (!(i && loads[i - 1].time == time) && threads[loads[i].thread].last_seen <= time)
            continue;
        if (estimate->rounds.count && elapsed(start, time) < ONE_ROUND)
            estimate->rounds.items[estimate->rounds.count - 1].end = time;
        else if (!vec_push(job, &estimate->rounds, (struct round){time, start}))
            return false;
        start = time;
    }
    /* The last has no readings but those of the threads that ended in it. */
    return vec_push(job, &estimate->rounds, (struct round){INT64_MAX, start});
}

static struct round *round_at(struct cpu_estimate *estimate, int64_t time)
{
    return &estimate->rounds.items[vec_count_before(&estimate->rounds, time)];
}

static double length_of(const struct cpu_estimate *estimate, const struct round *round)
{
    return elapsed(round->start, MIN(round->end, estimate->end));
}

/* If so, a thread that could run did, and its time in Java by the wall clock is CPU time. */
static bool had_spare_cpu(const struct round *round)
{
    return round->machine_busy < 0.9 * round->gauged_time && !round->jvm_is_full;
}

/* NULL on failure. */
ALWAYS_INLINE struct cell *cell_at(struct cpu_estimate *estimate, struct job *job, uint32_t thread_index,
                                   int64_t time)
{
    uint32_t counts_as = estimate->threads.items[thread_index].counts_as;
    struct cpu_thread *thread = &estimate->threads.items[counts_as];
    if (thread->last_cell) {
        struct cell *cell = &estimate->cells.items[thread->last_cell - 1];
        const struct round *round = &estimate->rounds.items[cell->round];
        if (time > round->start && time <= round->end)
            return cell;
    }
    struct cell fresh = {counts_as, (uint32_t)vec_count_before(&estimate->rounds, time)};
    thread->last_cell = table_intern(job, &estimate->cells, &fresh, 2 * sizeof(uint32_t)) + 1;
    return thread->last_cell ? &estimate->cells.items[thread->last_cell - 1] : NULL;
}

/* The first reading of the process's gauge only starts the count. Returns the time of the last. */
static int64_t place_process_loads(struct cpu_estimate *estimate)
{
    const struct process_load *loads = estimate->process_loads.items;
    size_t count = estimate->machine.cpus ? estimate->process_loads.count : 0, first = 0;
    sort_by_time(&estimate->process_loads);
    for (size_t i = 1; i < count; i++) {
        while (estimate->rounds.items[first].end < loads[i - 1].time)
            first++;
        for (size_t r = first; r < estimate->rounds.count && estimate->rounds.items[r].start < loads[i].time;
             r++) {
            struct round *round = &estimate->rounds.items[r];
            double length = elapsed(MAX(loads[i - 1].time, round->start), MIN(loads[i].time, round->end));
            round->gauged_time += length;
            round->process_cpu += length * loads[i].process * (double)estimate->machine.cpus;
            round->machine_busy += length * loads[i].machine;
        }
    }
    return count ? loads[count - 1].time : INT64_MIN;
}

static bool place_samples(struct cpu_estimate *estimate, struct job *job)
{
    int64_t gauged_to = place_process_loads(estimate);
    int64_t gauged_from = estimate->process_loads.count ? estimate->process_loads.items[0].time : 0;
    for (struct cpu_sample *sample = estimate->samples.items;
         sample < estimate->samples.items + estimate->samples.count; sample++) {
        struct cell *cell = cell_at(estimate, job, sample->thread, sample->time);
        if (!cell)
            return false;
        cell->counts[sample->activity]++;
        cell->sampled[sample->activity] += (double)sample->period;
        sample->thread = (uint32_t)(cell - estimate->cells.items);
        if (sample->activity == IN_JAVA && sample->time > gauged_from && sample->time <= gauged_to)
            estimate->rounds.items[cell->round].java_while_gauged += (double)sample->period;
    }
    return true;
}

/*
 * When the sampler has more threads than it takes at a time, it goes through them in turn, and a sample
 * stands for several periods. The thread with the most samples tells how many turns there were.
 */
static void measure_crowding(struct cpu_estimate *estimate)
{
    static const double at_a_time[] = {[IN_JAVA] = 5, [IN_NATIVE] = 1};
    for (size_t i = 0; i < estimate->cells.count; i++) {
        const struct cell *cell = &estimate->cells.items[i];
        struct round *round = &estimate->rounds.items[cell->round];
        const uint32_t counts[] = {cell->counts[IN_JAVA],
                                   cell->counts[IN_NATIVE] + cell->counts[WAITING_IN_NATIVE]};
        estimate->threads.items[cell->thread].has_samples = true;
        round->working_in_native += cell->counts[IN_NATIVE];
        round->sampled[IN_JAVA] += cell->sampled[IN_JAVA];
        round->sampled[IN_NATIVE] += cell->sampled[IN_NATIVE] + cell->sampled[WAITING_IN_NATIVE];
        for (int place = IN_JAVA; place <= IN_NATIVE; place++) {
            round->counts[place] += counts[place];
            round->most[place] = MAX(round->most[place], counts[place]);
        }
    }
    for (size_t i = 0; i < estimate->rounds.count; i++) {
        struct round *round = &estimate->rounds.items[i];
        for (int place = IN_JAVA; place <= IN_NATIVE; place++) {
            bool is_full = round->sampled[place] > 0.5 * at_a_time[place] * length_of(estimate, round);
            round->crowding[place] =
                is_full ? fmax(round->counts[place] / at_a_time[place] / round->most[place], 1) : 1;
        }
    }
}

/* How much of the time that a reading is the mean of lies in the recording. Negative if that is not known. */
static double time_behind(const struct cpu_estimate *estimate, const struct thread_load *load,
                          struct cell *cell)
{
    const struct cpu_thread *thread = &estimate->threads.items[load->thread];
    const struct round *round = &estimate->rounds.items[cell->round];
    const struct machine *machine = &estimate->machine;
    double length = elapsed(MAX(MAX(round->start, thread->start), thread->last_reading), load->time);
    if (!thread->start && !thread->last_reading) {
        /* A thread's first reading goes back to its start, which may be long before the recording's. */
        bool was_there = machine->records_thread_starts || thread->first_seen <= round->start;
        double age = machine->jvm_start ? elapsed(machine->jvm_start, estimate->start) : INFINITY;
        if (!was_there || (!cell->round && age >= (had_spare_cpu(round) ? length : length / 4)))
            return -1;
        cell->length = length;
        cell->earlier = cell->round || cell->thread == VIRTUAL_THREADS ? 0 : age;
    }
    /* A round in which every thread was idle leaves no trace. */
    double period = (double)machine->thread_load_period;
    if (period > 0 && length > 1.9 * period)
        return elapsed(load->time, round->end) < ONE_ROUND ? period : fmod(length, period);
    return length;
}

/* Sets each cell's CPU time as if the JVM had one CPU. Returns the largest share of it that a thread had for
 * long. */
static double place_thread_loads(struct cpu_estimate *estimate, struct job *job)
{
    double largest = 0;
    for (size_t i = 0; i < estimate->thread_loads.count; i++) {
        const struct thread_load *load = &estimate->thread_loads.items[i];
        struct cell *cell = cell_at(estimate, job, load->thread, load->time);
        if (!cell)
            break;
        double length = time_behind(estimate, load, cell);
        estimate->threads.items[load->thread].last_reading = load->time;
        estimate->rounds.items[cell->round].threads += !cell->has_reading;
        cell->has_reading = true;
        cell->unmeasured |= length < 0;
        cell->user += fmax(length, 0) * load->user;
        cell->system += fmax(length, 0) * load->system;
        estimate->rounds.items[cell->round].thread_cpu += fmax(length, 0) * (load->user + load->system);
        if (length > 1e9)
            largest = fmax(largest, load->user + load->system);
    }
    return largest;
}

/* A JVM that is confined to some CPUs does not record that. But no thread uses two, nor all threads more than
 * the process. */
static double cpus_of_jvm(const struct cpu_estimate *estimate, double largest_share)
{
    const struct machine *machine = &estimate->machine;
    double cpus = (double)(machine->cpus_by_flag     ? machine->cpus_by_flag
                           : machine->container_cpus ? machine->container_cpus
                                                     : machine->cpus);
    double threads = 0, process = 0;
    if (cpus * largest_share > 1.2)
        cpus = fmax(floor(1.05 / largest_share), 1);
    for (size_t i = 0; i < estimate->rounds.count; i++) {
        const struct round *round = &estimate->rounds.items[i];
        if (round->gauged_time > 0.75 * length_of(estimate, round)) {
            threads += round->thread_cpu;
            process += round->process_cpu * length_of(estimate, round) / round->gauged_time;
        }
    }
    return process > 1e9 && threads * cpus > 1.3 * process ? fmax(floor(1.1 * process / threads), 1) : cpus;
}

/*
 * The sampler takes a period's samples at once, and then sleeps. A gap between those two lengths shows that
 * it waited for a thread to get a CPU, and so took fewer samples than it should.
 */
static bool count_late_samples(struct cpu_estimate *estimate, struct job *job)
{
    reading_vec periods = {0};
    for (size_t i = 0; i < estimate->samples.count; i++) {
        const struct cpu_sample *sample = &estimate->samples.items[i];
        if (sample->activity == IN_JAVA)
            vec_push(job, &periods, (struct reading){sample->time, sample->period});
    }
    sort_by_time(&periods);
    for (size_t i = 1; i < periods.count; i++) {
        double gap = elapsed(periods.items[i - 1].time, periods.items[i].time);
        if (gap > AT_ONCE && gap < 0.8 * (double)periods.items[i].value)
            round_at(estimate, periods.items[i].time)->late_samples++;
    }
    vec_free(&periods);
    return job_ok(job);
}

/* The more threads queue for a CPU, the longer the sampler waits for each. */
static double most_java_factor(const struct round *round)
{
    bool is_full = round->jvm_is_full || (round->gauged_time > 0 && !had_spare_cpu(round));
    return MAX(MOST_JAVA_FACTOR, is_full ? round->threads : 0);
}

/* What the samples of a cell, or of several, have to share. */
struct shareable {
    double user, system;
    double wall[2];
    double assured_java; /* the CPU time that its samples in Java are evidence of */
    double most_java;
    bool has_native;
};

static struct shareable shareable_in(const struct cpu_estimate *estimate, const struct cell *cell,
                                     double cpus)
{
    const struct round *round = &estimate->rounds.items[cell->round];
    struct shareable shareable = {cell->user * cpus, cell->system * cpus,
                                  .has_native = cell->counts[IN_NATIVE] || cell->counts[WAITING_IN_NATIVE]};
    for (int place = IN_JAVA; place <= IN_NATIVE; place++)
        shareable.wall[place] = cell->sampled[place] * round->crowding[place];
    shareable.most_java = most_java_factor(round) * shareable.wall[IN_JAVA];
    /* A thread must get a CPU to give a sample in Java, so those samples slow down with it on a busy machine.
     */
    shareable.assured_java = had_spare_cpu(round) ? shareable.wall[IN_JAVA] : cell->sampled[IN_JAVA];
    double mean = shareable.user + shareable.system;
    if (cell->earlier > 0 && mean > 0 && had_spare_cpu(round)) {
        /* Before the recording the thread was anything from idle to busy. Its samples decide within that. */
        double most = mean * (cell->length + cell->earlier) / cell->length;
        double cpu =
            fmin(fmax(shareable.wall[IN_JAVA] + shareable.wall[IN_NATIVE], most - cell->earlier), most);
        shareable.user *= cpu / mean;
        shareable.system *= cpu / mean;
    }
    return shareable;
}

/*
 * Java and native code get CPU time as they had wall time. But a native method may also have waited, so Java
 * code keeps what it is assured of. Time in the kernel is not Java's if the thread was seen in native code.
 */
static void share_out(struct shareable shareable, double cpu[2])
{
    double all = shareable.user + shareable.system,
           wall = shareable.wall[IN_JAVA] + shareable.wall[IN_NATIVE];
    double java_limit = fmin(shareable.has_native ? shareable.user : all, shareable.most_java);
    double java =
        fmin(fmax(wall > 0 ? all * shareable.wall[IN_JAVA] / wall : 0, shareable.assured_java), java_limit);
    cpu[IN_NATIVE] = fmin(all - java, MOST_NATIVE_FACTOR * shareable.wall[IN_NATIVE]);
    cpu[IN_JAVA] = fmin(all - cpu[IN_NATIVE], java_limit);
}

static void add_to_ratio(struct ratio *ratio, const struct cell *cell, const double cpu[2])
{
    for (int place = IN_JAVA; place <= IN_NATIVE; place++) {
        ratio->cpu[place] += cpu[place];
        ratio->sampled[place] += cell->sampled[place];
        ratio->counts[place] += cell->counts[place];
    }
}

static double factor_of(const struct ratio *ratio, int place)
{
    return ratio->sampled[place] > 0 ? ratio->cpu[place] / ratio->sampled[place] : 0;
}

static bool has_enough(const struct cell *cell)
{
    return cell->counts[IN_JAVA] + cell->counts[IN_NATIVE] >= ENOUGH_SAMPLES;
}

/* A thread has no reading for a round in which it used less than a millisecond. */
static bool is_measured(const struct cpu_estimate *estimate, const struct cell *cell)
{
    bool is_last = cell->round + 1 == estimate->rounds.count;
    if (cell->unmeasured || (cell->thread == VIRTUAL_THREADS && (is_last || !cell->has_reading)))
        return false;
    return cell->has_reading || (!is_last && cell->counts[IN_JAVA] < ENOUGH_SAMPLES);
}

/* Threads that happened to get no sample count too, or the pool would come out too low. */
static void add_to_pool(const struct cpu_estimate *estimate, const struct cell *cell, struct shareable own,
                        double period, struct shareable *pool)
{
    const struct cpu_thread *thread = &estimate->threads.items[cell->thread];
    if (thread->is_system && !thread->has_samples)
        return;
    double all = own.user + own.system, limit = most_java_factor(&estimate->rounds.items[cell->round]) *
                                                (own.wall[IN_JAVA] + own.wall[IN_NATIVE] + period);
    double part = all > limit ? limit / all : 1;
    pool->user += part * (own.has_native ? own.user : all);
    pool->system += part * (own.has_native ? own.system : 0);
    pool->most_java += own.most_java;
    pool->assured_java += own.assured_java;
    for (int place = IN_JAVA; place <= IN_NATIVE; place++)
        pool->wall[place] += own.wall[place];
}

/* Sets the factors of the cells whose CPU time is measured, and returns the ratio of them all. */
static struct ratio solve_measured(struct cpu_estimate *estimate, double cpus)
{
    struct ratio all = {0}, pooled = {0};
    struct shareable pool = {.has_native = true};
    struct cell *end = estimate->cells.items + estimate->cells.count;
    for (struct cell *cell = estimate->cells.items; cell < end; cell++) {
        if ((cell->unmeasured = cpus <= 0 || !is_measured(estimate, cell)))
            continue;
        struct shareable own = shareable_in(estimate, cell, cpus);
        double cpu[2] = {0};
        if (has_enough(cell)) {
            share_out(own, cpu);
            add_to_ratio(&estimate->threads.items[cell->thread].measured, cell, cpu);
            add_to_ratio(&all, cell, cpu);
            for (int place = IN_JAVA; place <= IN_NATIVE; place++)
                cell->factors[place] = cell->sampled[place] > 0 ? cpu[place] / cell->sampled[place] : 0;
        } else {
            add_to_pool(estimate, cell, own, (double)estimate->samples.items[0].period, &pool);
            add_to_ratio(&pooled, cell, cpu);
        }
    }
    share_out(pool, pooled.cpu);
    for (struct cell *cell = estimate->cells.items; cell < end; cell++) {
        if (cell->unmeasured || has_enough(cell))
            continue;
        double cpu[2];
        for (int place = IN_JAVA; place <= IN_NATIVE; place++) {
            cell->factors[place] = factor_of(&pooled, place);
            cpu[place] = cell->factors[place] * cell->sampled[place];
        }
        add_to_ratio(&all, cell, cpu);
    }
    return all;
}

/* These cells go by their thread's measured cells, else by all measured cells, else by the wall clock. */
static void solve_unmeasured(struct cpu_estimate *estimate, const struct ratio *all)
{
    uint64_t native_counts[2] = {0}; /* without a measure, and with one */
    for (struct cell *cell = estimate->cells.items; cell < estimate->cells.items + estimate->cells.count;
         cell++) {
        const struct ratio *own = &estimate->threads.items[cell->thread].measured;
        struct round *round = &estimate->rounds.items[cell->round];
        for (int place = IN_JAVA; cell->unmeasured && place <= IN_NATIVE; place++)
            cell->factors[place] = own->counts[place] >= ENOUGH_SAMPLES ? factor_of(own, place)
                                   : all->counts[place] >= ENOUGH_SAMPLES || place == IN_NATIVE
                                       ? factor_of(all, place)
                                       : round->crowding[place];
        native_counts[!cell->unmeasured || own->counts[IN_NATIVE] >= ENOUGH_SAMPLES] +=
            cell->counts[IN_NATIVE];
        *(cell->unmeasured ? &round->guessed_cpu : &round->measured_cpu) +=
            cell->factors[IN_JAVA] * cell->sampled[IN_JAVA];
        estimate->by_threads |= !cell->unmeasured;
    }
    estimate->native_known =
        estimate->by_threads && native_counts[0] <= MAX(native_counts[1], ENOUGH_SAMPLES);
}

/* The CPU time of a round's Java code, if it kept the sampler waiting; else 0. `left` is what the process
 * had. */
static double cpu_when_starved(const struct cpu_estimate *estimate, const struct round *round, double left)
{
    if (round->late_samples < MAX(ENOUGH_SAMPLES, round->counts[IN_JAVA] / 10))
        return 0;
    double length = length_of(estimate, round);
    /* The thread with the most samples ran all the time at most. */
    double most = length * round->counts[IN_JAVA] / round->most[IN_JAVA];
    /* The sampler takes five samples in Java for one in native code. */
    double in_java = round->counts[IN_JAVA] / (round->counts[IN_JAVA] + 5.0 * round->working_in_native);
    return fmin(left * in_java, most) * (1 - round->paused / length);
}

/* What was not measured cannot be more than the process had left, nor much less if the sampler was starved.
 */
static void hold_to_process(struct cpu_estimate *estimate)
{
    for (size_t i = 0; i < estimate->pauses.count; i++)
        round_at(estimate, estimate->pauses.items[i].time)->paused += (double)estimate->pauses.items[i].value;
    for (struct cell *cell = estimate->cells.items; cell < estimate->cells.items + estimate->cells.count;
         cell++) {
        const struct round *round = &estimate->rounds.items[cell->round];
        if (!cell->unmeasured || round->java_while_gauged <= 0.3 * round->sampled[IN_JAVA])
            continue;
        double left =
            round->process_cpu * round->sampled[IN_JAVA] / round->java_while_gauged - round->measured_cpu;
        double least = cpu_when_starved(estimate, round, left);
        if (left > 0 && round->guessed_cpu > 1.1 * left)
            cell->factors[IN_JAVA] *= left / round->guessed_cpu;
        else if (round->guessed_cpu > 0 && least > 1.1 * round->guessed_cpu)
            cell->factors[IN_JAVA] *= least / round->guessed_cpu;
    }
}

bool cpu_solve(struct cpu_estimate *estimate, struct job *job)
{
    if (!estimate->samples.count)
        return true;
    if (!find_rounds(estimate, job) || !place_samples(estimate, job))
        return false;
    measure_crowding(estimate);
    double cpus = cpus_of_jvm(estimate, place_thread_loads(estimate, job));
    for (struct round *round = estimate->rounds.items;
         round < estimate->rounds.items + estimate->rounds.count; round++)
        round->jvm_is_full = round->thread_cpu > 0.8 * length_of(estimate, round);
    struct ratio all = solve_measured(estimate, cpus);
    solve_unmeasured(estimate, &all);
    if (all.counts[IN_JAVA] < ENOUGH_SAMPLES && !count_late_samples(estimate, job))
        return false;
    hold_to_process(estimate);
    return job_ok(job);
}

void cpu_clear(struct cpu_estimate *estimate)
{
    estimate->samples.count = estimate->thread_loads.count = estimate->process_loads.count =
        estimate->pauses.count = estimate->rounds.count = 0;
    table_clear(&estimate->threads);
    table_clear(&estimate->cells);
    estimate->by_threads = estimate->native_known = false;
}

void cpu_free(struct cpu_estimate *estimate)
{
    vec_free(&estimate->samples);
    vec_free(&estimate->thread_loads);
    vec_free(&estimate->process_loads);
    vec_free(&estimate->pauses);
    table_free(&estimate->threads);
    vec_free(&estimate->chunk_threads);
    vec_free(&estimate->rounds);
    table_free(&estimate->cells);
}
