#include "reader/decode/scalar.h"
#include "support/elements.h"
#include "support/expect.h"

#include <stdlib.h>

/* Each child as name, `?` if nullable, type, and its slot, defined and repetition levels. */
static void render(text *out, const creak_field *parent) {
    const creak_field *field;
    int32_t next_leaf = parent->first_leaf;
    for (int32_t i = 0; (field = creak_field_child(parent, i)); i++) {
        assert_ptr_equal(field->parent, parent);
        assert_int_equal(field->first_leaf, next_leaf);
        next_leaf += field->leaf_count;
        text_format(out, "%s%s%s:%s/%d%d%d", i ? " " : "", creak_field_name(field),
                    creak_field_is_nullable(field) ? "?" : "", type_name(field->type), field->slot_level,
                    field->defined_level, field->repetition_level);
        if (!creak_field_physical_type(field)) {
            text_add(out, "<");
            render(out, field);
            text_add(out, ">");
        }
    }
    assert_int_equal(next_leaf, parent->first_leaf + parent->leaf_count);
}

static void expect_tree(const char *source, const char *expected) {
    built_schema built = schema_of(source);
    text found = {0};
    text_add(&found, "");
    render(&found, built.schema.root);
    assert_string_equal(found.data, expected);
    free(found.data);
    built_schema_clear(&built);
}

static void structs_and_bare_repeated_fields(void **state) {
    (void)state;
    expect_tree("", "");
    expect_tree("optional group empty { } required int32 a ;", "empty?:STRUCT/010<> a:INT32/000");
    expect_tree("optional group s { optional int32 a ; required int32 b ; } required int32 c ;",
                "s?:STRUCT/010<a?:INT32/020 b:INT32/010> c:INT32/000");
    expect_tree("repeated int32 n ;", "n:LIST/000<n:INT32/111>");
    expect_tree("repeated group g { optional int32 a ; repeated int32 b ; }",
                "g:LIST/000<g:STRUCT/111<a?:INT32/121 b:LIST/111<b:INT32/222>>>");
    expect_tree("optional group v VARIANT(1) { required binary metadata ; }", "v?:VARIANT/010<metadata:BINARY/010>");
    expect_tree("required int32 typed_group { required int32 a ; }", "typed_group:STRUCT/000<a:INT32/000>");
}

static void the_five_rules_for_lists(void **state) {
    (void)state;
    expect_tree("optional group l LIST { repeated int32 e ; }", "l?:LIST/010<e:INT32/221>");
    expect_tree("optional group l LIST { repeated group e { required int32 a ; required int32 b ; } }",
                "l?:LIST/010<e:STRUCT/221<a:INT32/221 b:INT32/221>>");
    expect_tree("optional group l LIST { repeated group e LIST { repeated int32 array ; } }",
                "l?:LIST/010<e:LIST/221<array:INT32/332>>");
    expect_tree("optional group l LIST { repeated group e { repeated int32 n ; } }",
                "l?:LIST/010<e:STRUCT/221<n:LIST/221<n:INT32/332>>>");
    expect_tree("required group l c:LIST { repeated group array { required int32 a ; } }",
                "l:LIST/000<array:STRUCT/111<a:INT32/111>>");
    expect_tree("required group l LIST { repeated group l_tuple { required int32 a ; } }",
                "l:LIST/000<l_tuple:STRUCT/111<a:INT32/111>>");
    expect_tree("optional group l LIST { repeated group m_tuple { optional int32 a ; } }", "l?:LIST/010<a?:INT32/231>");
    expect_tree("repeated group l LIST { repeated int32 e ; }", "l:LIST/000<l:LIST/111<e:INT32/222>>");
}

static void maps(void **state) {
    (void)state;
    expect_tree("optional group m MAP { repeated group kv c:MAP_KEY_VALUE UNKNOWN { required int32 k ; "
                "optional int32 v ; } }",
                "m?:MAP/010<kv:STRUCT/221<k:INT32/221 v?:INT32/231>>");
    expect_tree("required group m c:MAP_KEY_VALUE { repeated group kv { optional int32 k ; required int32 v ; } }",
                "m:MAP/000<kv:STRUCT/111<k?:INT32/121 v:INT32/111>>");
    expect_tree("required group m MAP { repeated group array { required int32 k ; } }", "m:LIST/000<k:INT32/111>");
    expect_tree("required group m MAP { repeated group kv { repeated int32 k ; } }",
                "m:LIST/000<k:LIST/111<k:INT32/222>>");
}

static void a_mark_without_its_shape_is_a_struct(void **state) {
    (void)state;
    expect_tree("required group l LIST { }", "l:STRUCT/000<>");
    expect_tree("required group l LIST { optional int32 a ; }", "l:STRUCT/000<a?:INT32/010>");
    expect_tree("required group l LIST { repeated group e { } }", "l:STRUCT/000<e:LIST/000<e:STRUCT/111<>>>");
    expect_tree("required group m MAP { repeated int32 k ; }", "m:STRUCT/000<k:LIST/000<k:INT32/111>>");
    built_schema built = schema_of("required group m MAP { } repeated binary s STRING ;");
    const creak_field *fields = built.schema.root->children;
    assert_string_equal(creak_field_logical_type(&fields[0]), "MAP");
    assert_null(creak_field_logical_type(&fields[1]));
    assert_string_equal(creak_field_logical_type(fields[1].children), "STRING");
    built_schema_clear(&built);
}

static void paths_have_every_stored_name(void **state) {
    (void)state;
    built_schema built = schema_of("optional group a.b LIST { repeated group list { optional int32 element ; } }");
    assert_string_equal(creak_field_name(built.schema.root), "root");
    assert_string_equal(creak_field_path(built.schema.root), "");
    assert_string_equal(creak_field_path(built.schema.leaves[0].field), "a.b.list.element");
    assert_int_equal(built.schema.depth, 3);
    assert_null(creak_field_child(built.schema.root, -1));
    built_schema_clear(&built);
}

static creak_error *refusal(built_schema built, options limits) {
    creak_error *error = schema_build(&built.footer, &limits, "f", &built.schema);
    built_schema_clear(&built);
    return error;
}

static void expect_invalid(const char *source, const char *message) {
    expect_error(refusal(schema_encode(source), options_default()), SCHEMA_INVALID, message);
}

static void malformed_trees_are_refused(void **state) {
    (void)state;
    expect_invalid("3 int32 a ;", "[f] Element 1 of the schema, 'a', has repetition 3, outside 0 to 2");
    expect_invalid("required - a ;", "[f] Element 1 of the schema, 'a', has no type and no count of children");
    expect_invalid("required 8 a ;", "[f] Element 1 of the schema, 'a', has physical type 8, outside 0 to 7");
    expect_invalid("required group g children(-1) ;", "[f] Element 1 of the schema, 'g', has -1 children");
    expect_invalid("required group g children(2147483647) ; required int32 a ;",
                   "[f] Element 1 of the schema, 'g', claims 2147483647 children, and the schema ends after 1");
    expect_invalid("required int32 - ;",
                   "[f] Element 1 of the schema does not parse: the required field SchemaElement.name is missing");
    expect_error(refusal((built_schema){0}, options_default()), SCHEMA_INVALID,
                 "[f] The schema has no elements, not even a root");
    built_schema stray = schema_encode("required int32 a ;");
    stray.footer.schema.count++;
    expect_error(refusal(stray, options_default()), SCHEMA_INVALID,
                 "[f] The schema has 3 elements, of which only 2 belong to its root");
}

static built_schema nested(int depth) {
    text source = {0};
    for (int i = 1; i < depth; i++)
        text_add(&source, "repeated group g { ");
    text_add(&source, "repeated int32 n ;");
    built_schema built = schema_encode(source.data);
    free(source.data);
    return built;
}

static void depth_and_paths_are_limited(void **state) {
    (void)state;
    options limits = options_default();
    expect_error(refusal(nested(201), limits), LIMIT_EXCEEDED,
                 "[f] The depth of a schema element is 201, over the limit of 200; CREAK_MAX_DEPTH raises it");
    limits.max_depth = 255;
    built_schema deepest = nested(255);
    expect_ok(schema_build(&deepest.footer, &limits, "f", &deepest.schema));
    assert_int_equal(deepest.schema.leaves[0].field->defined_level, 255);
    assert_int_equal(deepest.schema.leaves[0].field->repetition_level, 255);
    built_schema_clear(&deepest);
    limits.max_footer_bytes = 1000;
    expect_error(
        refusal(nested(100), limits), LIMIT_EXCEEDED,
        "[f] The size of the schema's paths so far is 1061, over the limit of 1000; CREAK_MAX_FOOTER_BYTES raises it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_and_bare_repeated_fields),
        cmocka_unit_test(the_five_rules_for_lists),
        cmocka_unit_test(maps),
        cmocka_unit_test(a_mark_without_its_shape_is_a_struct),
        cmocka_unit_test(paths_have_every_stored_name),
        cmocka_unit_test(malformed_trees_are_refused),
        cmocka_unit_test(depth_and_paths_are_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
