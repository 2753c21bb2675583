#include "proto/wire/Json.h"

#include "scevtrack/v1/results.pb.h"

#include <google/protobuf/util/json_util.h>
#include <gtest/gtest.h>

namespace scevtrack {
namespace {

TEST(Json, ALongListPrintsAsTheLibraryWould) {
  v1::ModuleResult module;
  for (int i = 0; i < 1000; ++i) {
    v1::FunctionResult &function = *module.add_functions();
    function.set_name("f" + std::to_string(i));
    function.add_loops()->set_depth(i);
  }
  module.set_path(R"("functions":[)" + toJson(module.functions(0)) + ']');
  module.mutable_pipeline()->add_functions()->set_name("f0");

  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  style.always_print_primitive_fields = true;
  std::string expected;
  ASSERT_TRUE(google::protobuf::util::MessageToJsonString(module, &expected, style).ok());
  EXPECT_EQ(toJson(module), expected);
}

} // namespace
} // namespace scevtrack
